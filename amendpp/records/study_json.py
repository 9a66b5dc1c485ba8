"""The registry's JSON: API v2 studies and search pages, and the responses of the history endpoints."""

import html
import re
from typing import Any

from amendpp.errors import InputError

_FIELDS = {
    "nct_id": "identificationModule.nctId",
    "brief_title": "identificationModule.briefTitle",
    "official_title": "identificationModule.officialTitle",
    "overall_status": "statusModule.overallStatus",
    "first_submitted": "statusModule.studyFirstSubmitDate",
    "last_update_submitted": "statusModule.lastUpdateSubmitDate",
    "start_date": "statusModule.startDateStruct.date",
    "sponsor_class": "sponsorCollaboratorsModule.leadSponsor.class",
    "brief_summary": "descriptionModule.briefSummary",
    "detailed_description": "descriptionModule.detailedDescription",
    "conditions": "conditionsModule.conditions",
    "study_type": "designModule.studyType",
    "phases": "designModule.phases",
    "enrollment": "designModule.enrollmentInfo.count",
    "interventions": "armsInterventionsModule.interventions.name",
    "intervention_types": "armsInterventionsModule.interventions.type",
    "eligibility_criteria": "eligibilityModule.eligibilityCriteria",
    "minimum_age": "eligibilityModule.minimumAge",
    "maximum_age": "eligibilityModule.maximumAge",
    "sex": "eligibilityModule.sex",
    "healthy_volunteers": "eligibilityModule.healthyVolunteers",
}
_ESCAPED = ("brief_title", "official_title", "brief_summary", "detailed_description", "conditions", "interventions")
_TAG = re.compile(r"</?(?:p|ul|ol|li)>")


def unpack(document: Any) -> list[Any]:
    """The rows of one of the registry's documents. Any other document is a row as it is."""
    if not isinstance(document, dict):
        return [document]
    if "protocolSection" in document:
        return [study_row(document)]
    if isinstance(document.get("studies"), list):
        return [study_row(study) for study in document["studies"]]
    if "studyVersion" in document:
        return [version_row(document)]
    if "study" in document and "history" in document:
        current, changes = study_row(document["study"], escaped=True), index_entries(document["history"])
        last = index_rows(current["nct_id"], changes)[-1] if changes else {}
        return [
            *index_rows(current["nct_id"], changes)[:-1],
            last | current | {"date": last.get("date", current["date"])},
        ]
    if "changes" in document and "originalData" in document:
        return [InputError("a history index has neither criteria nor a trial id; `amendpp harvest` fetches both")]
    return [document]


def study_row(study: Any, *, escaped: bool = False) -> dict[str, Any]:
    """A study, dated by the day on which the registry served it or, failing that, by its last update."""
    protocol = dig(study, "protocolSection")
    row = {name: dig(protocol, path) for name, path in _FIELDS.items()}
    if escaped:  # the history endpoints write every text as HTML
        row |= {name: _plain(row[name]) for name in _ESCAPED}
    served = dig(study, "derivedSection.miscInfoModule.versionHolder")
    row["date"] = served or row["last_update_submitted"]
    row["mesh_terms"] = dig(study, "derivedSection.conditionBrowseModule.meshes.term")
    return row


def version_row(response: dict[str, Any]) -> dict[str, Any]:
    """One numbered version, dated by its submission."""
    row = study_row(response.get("study"), escaped=True)
    return row | {"registry_version": response["studyVersion"], "date": row["last_update_submitted"]}


def index_entries(index: Any) -> list[dict[str, Any]]:
    """The entries of a history index, in order of number, since two may share a date."""
    entries = dig(index, "changes") or []
    if not isinstance(entries, list) or not all(isinstance(dig(entry, "version"), int) for entry in entries):
        raise InputError("the history index is malformed")
    return sorted(entries, key=lambda entry: entry["version"])


def index_rows(nct_id: str, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """What an index tells of each version: its date, its status, and whether its criteria stayed as they were."""
    return [
        {
            "nct_id": nct_id,
            "registry_version": entry["version"],
            "total_versions": entries[-1]["version"] + 1,
            "date": entry.get("date"),
            "overall_status": entry.get("status"),
            "criteria_unchanged": entry["version"] > 0 and "Eligibility" not in (entry.get("moduleLabels") or ()),
        }
        for entry in entries
    ]


def dig(value: Any, path: str) -> Any:
    """Follow a dotted path, through each item of any list on the way. None if it leads nowhere."""
    for key in path.split("."):
        if isinstance(value, list):
            value = [item[key] for item in value if isinstance(item, dict) and key in item]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return html.unescape(_TAG.sub(" ", value)) if isinstance(value, str) else value
