"""The registry's XML records, as it served them until 2024."""

from typing import Any

from defusedxml import DefusedXmlException, ElementTree

from amendpp.errors import InputError
from amendpp.records import values
from amendpp.records.sources import Source

# Later schemas renamed some elements, so a field may have two paths.
_FIELDS = {
    "nct_id": "id_info/nct_id",
    "brief_title": "brief_title",
    "official_title": "official_title",
    "brief_summary": "brief_summary/textblock",
    "detailed_description": "detailed_description/textblock",
    "overall_status": "overall_status",
    "first_submitted": "study_first_submitted firstreceived_date",
    "start_date": "start_date",
    "phases": "phase",
    "study_type": "study_type",
    "sponsor_class": "sponsors/lead_sponsor/agency_class",
    "enrollment": "enrollment",
    "eligibility_criteria": "eligibility/criteria/textblock",
    "minimum_age": "eligibility/minimum_age",
    "maximum_age": "eligibility/maximum_age",
    "sex": "eligibility/gender",
    "healthy_volunteers": "eligibility/healthy_volunteers",
    "last_update_submitted": "last_update_submitted lastchanged_date",
}
_LISTS = {
    "conditions": "condition",
    "interventions": "intervention/intervention_name",
    "intervention_types": "intervention/intervention_type",
    "mesh_terms": "condition_browse/mesh_term",
}


def xml_row(source: Source) -> dict[str, Any]:
    """A record, dated by the day on which the registry served it or, failing that, by its last update."""
    try:
        root = ElementTree.fromstring(source.read_bytes().lstrip())
    except (ElementTree.ParseError, LookupError) as error:
        raise InputError(f"{source.name}: broken XML ({error})") from None
    except DefusedXmlException:
        raise InputError(f"{source.name}: XML that declares entities is refused") from None
    if root.tag != "clinical_study":
        raise InputError(f"{source.name}: not a ClinicalTrials.gov record: its root is <{root.tag}>")
    row: dict[str, Any] = {
        name: next(filter(None, map(root.findtext, paths.split())), None) for name, paths in _FIELDS.items()
    }
    row |= {name: [element.text for element in root.iterfind(path)] for name, path in _LISTS.items()}
    return row | {
        "date": values.processing_date(root.findtext("required_header/download_date")) or row["last_update_submitted"]
    }
