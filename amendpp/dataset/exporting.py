"""The store as one table: its versions, or one row for each change."""

from collections.abc import Iterator
from typing import Any

from amendpp.files import StrPath
from amendpp.labels.timeline import timeline
from amendpp.records import History, values
from amendpp.records.writing import write_table
from amendpp.registry import Store

# cthist's names first, and then ours for what it lacks.
_CTHIST = {
    "nctid": "nct_id",
    "version_number": "registry_version",
    "total_versions": "total_versions",
    "version_date": "date",
    "overall_status": "overall_status",
    "study_start_date": "start_date",
    "enrolment": "enrollment",
    "min_age": "minimum_age",
    "max_age": "maximum_age",
    "sex": "sex",
    "accepts_healthy_volunteers": "healthy_volunteers",
    "criteria": "eligibility_criteria",
}
_OURS = """registry_version criteria_unchanged date_is_approximate brief_title official_title conditions interventions
    intervention_types phases study_type sponsor_class mesh_terms first_submitted last_update_submitted brief_summary
    detailed_description source""".split()
_CHANGE_COLUMNS = "nct_id version date status days_from_start section old_text new_text kind reason direction".split()
_TYPES = {
    **dict.fromkeys(
        ("version", "version_number", "registry_version", "total_versions", "enrolment", "days_from_start"), "int64"
    ),
    **dict.fromkeys(("accepts_healthy_volunteers", "criteria_unchanged", "date_is_approximate"), "bool"),
    **dict.fromkeys(("date", "version_date"), "date32"),
}


def export(output: StrPath, *, changes: bool = False) -> int:
    """Write every stored version, or with `changes` every change between versions. Returns the number of rows."""
    rows_of, columns = (_change_rows, _CHANGE_COLUMNS) if changes else (_version_rows, [*_CTHIST, *_OURS])
    with Store() as store:
        store.require_trials()
        return write_table((row for history in store.histories() for row in rows_of(history)), columns, output, _TYPES)


def _version_rows(history: History) -> Iterator[dict[str, Any]]:
    for version in history.versions:
        yield version.to_row() | {theirs: getattr(version, ours) for theirs, ours in _CTHIST.items()}


def _change_rows(history: History) -> Iterator[dict[str, Any]]:
    start = values.first_day(history.latest("start_date"))  # the latest is the likeliest to be the actual one
    for version, comparison in timeline(history):
        for change in comparison.changes:
            yield {name: getattr(change, name) for name in _CHANGE_COLUMNS[5:]} | {
                "nct_id": history.nct_id,
                "version": version.registry_version,
                "date": version.date,
                "status": version.overall_status,
                "days_from_start": (version.date - start).days if start else None,
            }
