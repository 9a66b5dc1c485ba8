"""One trial's history, in as few requests as will show every change of its criteria."""

from dataclasses import replace
from typing import Any

from amendpp.criteria import same_text
from amendpp.errors import InputError
from amendpp.records import Version, values
from amendpp.records.study_json import dig, index_entries, index_rows, study_row, version_row
from amendpp.registry.client import Client
from amendpp.registry.responses import load_response, save_response
from amendpp.registry.store import Store


def fetch_history(client: Client, store: Store, nct_id: str, *, all_versions: bool) -> list[Version]:
    """The versions of a trial whose current record is in the store. Only responses that it lacks are requested.

    Those that need no fetching are known from the index. The last is a snapshot for today, which carries the follow-up,
    the status and the current MeSH terms.
    """
    study = load_response(store, nct_id, "current")
    current = Version.from_row(study_row(study) | {"date": client.data_date})
    rows = index_rows(nct_id, _index(client, store, nct_id, study))
    if not rows:
        raise InputError("the registry has no history for it")

    def version(row: dict[str, Any], *, fetch: bool) -> Version:
        response = load_response(store, nct_id, str(row["registry_version"]))
        if response is None and fetch:
            response = _fetch_version(client, store, nct_id, row["registry_version"])
        if response is None:
            return Version.from_row(row)
        known = {name: value for name, value in row.items() if value is not None}
        return Version.from_row(version_row(response) | known)

    versions: list[Version] = []
    last = -1
    for row in rows:  # until some version has criteria, each may be the first that does
        versions.append(version(row, fetch=all_versions or last < 0 or not row["criteria_unchanged"]))
        last = len(versions) - 1 if versions[-1].has_criteria else last
    if last < 0:
        raise InputError("no version has criteria")
    if not same_text(versions[last].eligibility_criteria or "", current.eligibility_criteria or ""):
        if (values.first_day(current.last_update_submitted) or versions[-1].date) > versions[-1].date:
            save_response(store, nct_id, "index", None)
            raise InputError("its history does not yet show its latest update")
        # The text changed under no Eligibility label, so the labels of the later versions cannot be trusted.
        versions[last + 1 :] = [version(row, fetch=True) for row in rows[last + 1 :]]
    today = Version(
        nct_id=nct_id,
        date=max(current.date, *(found.date for found in versions)),
        overall_status=current.overall_status,
        mesh_terms=current.mesh_terms,
        criteria_unchanged=True,
    )
    # Two versions in the wrong order by date would swap a trial's first and last criteria.
    for position in range(1, len(versions)):
        if versions[position].date < versions[position - 1].date:
            versions[position] = replace(versions[position], date=versions[position - 1].date)
    return [*versions, today]


def _index(client: Client, store: Store, nct_id: str, study: Any) -> list[dict[str, Any]]:
    """The kept index serves until the registry updates the record."""
    status = dig(study, "protocolSection.statusModule")
    updated = [dig(status, "lastUpdateSubmitDate"), dig(status, "lastUpdatePostDateStruct.date")]
    kept = load_response(store, nct_id, "index")
    if kept and any(updated) and kept["updated"] == updated:
        return index_entries(kept["index"])
    index = client.get(f"/api/int/studies/{nct_id}/history")
    if entries := index_entries(index):
        save_response(store, nct_id, "index", {"updated": updated, "index": index})
    return entries


def _fetch_version(client: Client, store: Store, nct_id: str, number: int) -> Any:
    response = client.get(f"/api/int/studies/{nct_id}/history/{number}")
    if response.get("studyVersion") != number or not isinstance(dig(response, "study.protocolSection"), dict):
        raise InputError(f"the answer for version {number} is not that version")
    return save_response(store, nct_id, str(number), response)
