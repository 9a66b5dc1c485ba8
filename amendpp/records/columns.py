"""Column names as people and registry tools write them."""

import re
from functools import lru_cache

# The first name that a table has wins, so "eligibility_criteria" beats "text" and "nct_id" beats "id".
_NAMES = {
    "nct_id": "nctid nct nctnumber nctno trialid studyid protocolid protocolnumber id",
    "eligibility_criteria": "eligibilitycriteria criteria eligibility criteriatext eligibilitytext"
    " inclusionexclusioncriteria inclusionandexclusioncriteria text",
    "inclusion_criteria": "inclusioncriteria inclusion keyinclusioncriteria",
    "exclusion_criteria": "exclusioncriteria exclusion keyexclusioncriteria",
    "brief_title": "brieftitle studytitle title",
    "conditions": "conditions condition indication disease",
    "interventions": "interventions intervention",
    "intervention_types": "interventiontypes interventiontype",
    "phases": "phases phase studyphase",
    "study_type": "studytype",
    "sponsor_class": "sponsorclass sourceclass fundertype sponsortype leadsponsorclass agencyclass",
    "enrollment": "enrollment enrolment enrollmentcount samplesize",
    "date": "date versiondate snapshotdate",
    "date_is_approximate": "dateisapproximate",
    "registry_version": "registryversion",
    "version_number": "versionnumber",
    "total_versions": "totalversions",
    "overall_status": "overallstatus studystatus status",
    "first_submitted": "firstsubmitted studyfirstsubmitteddate",
    "last_update_submitted": "lastupdatesubmitted lastupdatesubmitteddate",
    "start_date": "startdate studystartdate",
    "official_title": "officialtitle",
    "brief_summary": "briefsummary",
    "detailed_description": "detaileddescription",
    "mesh_terms": "meshterms meshterm",
    "minimum_age": "minimumage minage",
    "maximum_age": "maximumage maxage",
    "sex": "sex gender",
    "healthy_volunteers": "healthyvolunteers acceptshealthyvolunteers",
    "criteria_unchanged": "criteriaunchanged",
    "processed": "nlmdownloaddatedescription",
    "name": "name",
    "mesh_type": "meshtype",
    "source": "source",
    "amended": "amended label amendment",
    "basis": "basis",
    "pair": "pair",
    "split": "split",
    "fold": "fold",
}
_COLUMNS = {name: (column, rank) for column, names in _NAMES.items() for rank, name in enumerate(names.split())}


@lru_cache(maxsize=256)
def recognise(header: tuple[str, ...]) -> dict[str, list[int]]:
    """Our name for each known column of `header`, with its position. Several positions mean that it is repeated."""
    best: dict[str, tuple[int, list[int]]] = {}
    for position, name in enumerate(header):
        if known := _COLUMNS.get(re.sub(r"[^a-z0-9]", "", name[:60].lower())):
            column, rank = known
            if column not in best or rank < best[column][0]:
                best[column] = rank, []
            if rank == best[column][0]:
                best[column][1].append(position)
    if {"inclusion_criteria", "exclusion_criteria"} <= best.keys() and best.get("eligibility_criteria", (0,))[0]:
        del best["eligibility_criteria"]  # beside those two, a column called "Eligibility" is a summary
    return {column: positions for column, (_, positions) in best.items()}
