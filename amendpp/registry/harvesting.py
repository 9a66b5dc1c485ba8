"""Harvest record histories from ClinicalTrials.gov into the store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from amendpp.errors import InputError, shorten
from amendpp.records import values
from amendpp.records.study_json import dig
from amendpp.registry.client import BASE_URL, Client, RegistryError, StoppedError
from amendpp.registry.fetching import fetch_history
from amendpp.registry.responses import save_response
from amendpp.registry.store import Store

_DRUG_TRIALS = "AREA[StudyType]INTERVENTIONAL AND (AREA[InterventionType]DRUG OR AREA[InterventionType]BIOLOGICAL)"
_FIELDS = "protocolSection.identificationModule,protocolSection.statusModule,EligibilityModule,ConditionMeshTerm"
_IDS_PER_SEARCH = 100
# One trial may be odd. This many in a row point to the registry.
_MAX_REFUSALS, _MAX_FAILURES = 3, 10
_SNAPSHOT_ROUTE = (
    "If it keeps refusing, download its records on two or more dates (the bulk zip, or AACT's archive), and join them"
    " with `amendpp import`: see docs/data.md"
)


@dataclass
class Harvest:
    """Every trial that was asked for is either `stored`, or `skipped` with the reason."""

    stored: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    requests: int = 0


def harvest(
    nct_ids: Sequence[str] = (),
    *,
    condition: str | None = None,
    limit: int | None = None,
    all_versions: bool = False,
    base_url: str = BASE_URL,
    rate: float = 1.0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Harvest:
    """Fetch histories into the store. A run that stopped resumes, and a later one fetches only what was updated.

    Args:
        nct_ids: The trials to fetch. With none, all interventional drug and biological trials.
        condition: Search only those of this condition.
        limit: At most this many trials.
        all_versions: Fetch every version, and not only the first and those whose Eligibility module changed.
        base_url: The registry's address.
        rate: Requests a second.
        progress: Called with the trials done and their total.

    Raises:
        StoppedError: If the registry cannot be reached or keeps refusing.
    """
    wanted = list(dict.fromkeys(map(_checked, nct_ids)))[:limit]
    if wanted and condition:
        raise InputError("give either trial ids or a condition")
    result = Harvest()
    try:
        with Store() as store, Client(base_url, rate) as client:
            # All pages are read before any history, since a page token may not last for hours.
            trials = _find(client, store, wanted) if wanted else _search(client, store, condition, limit)
            _fetch_all(client, store, trials, result, all_versions=all_versions, progress=progress)
            result.requests = client.requests
    except (RegistryError, StoppedError) as error:
        advice = f" {_SNAPSHOT_ROUTE}." if getattr(error, "status", 0) == 403 else ""
        raise StoppedError(
            f"{error}. Progress is saved ({len(result.stored):,} trials): run again to resume.{advice}"
        ) from None
    return result


def _fetch_all(
    client: Client,
    store: Store,
    trials: dict[str, str | None],
    result: Harvest,
    *,
    all_versions: bool,
    progress: Callable[[int, int], None],
) -> None:
    """Skip the odd trial, but raise once the failures are the registry's."""
    failures: list[RegistryError] = []
    served = None
    for done, (asked, nct_id) in enumerate(trials.items(), start=1):
        requests = client.requests
        try:
            versions = fetch_history(client, store, nct_id or _look_up(client, store, asked), all_versions=all_versions)
            store.add(versions)
            result.stored.append(asked)
            served = versions[0].nct_id
            if client.requests > requests:  # a trial that was read from the store says nothing of the registry
                failures = []
        except StoppedError:
            raise
        except InputError as error:
            result.skipped[asked] = str(error)
            failures += [error] if isinstance(error, RegistryError) and error.passing else []
        refused = bool(failures) and failures[-1].status in (0, 403)
        if len(failures) >= (_MAX_REFUSALS if refused else _MAX_FAILURES) or (refused and done == len(trials)):
            if not served:
                raise failures[-1]
            client.get(f"/api/int/studies/{served}/history")  # if it still serves this one, the others were odd
            failures = []
        progress(done, len(trials))


def _checked(nct_id: str) -> str:
    if not (found := values.nct_id(nct_id)):
        raise InputError(f"{shorten(nct_id)} is not a trial id such as NCT01234567")
    return found


def _search(client: Client, store: Store, condition: str | None, limit: int | None) -> dict[str, str | None]:
    query = {"filter.advanced": _DRUG_TRIALS, "fields": _FIELDS}
    if condition:  # quoted, so that its words are not read as operators
        query["query.cond"] = '"' + condition.replace("\\", " ").replace('"', " ") + '"'
    return {nct_id: nct_id for nct_id, _ in islice(_keep(store, client.search(query, limit)), limit)}


def _find(client: Client, store: Store, wanted: list[str]) -> dict[str, str | None]:
    """Each wanted id with the trial that it names, which differs for an alias, and is None if the search lacks it."""
    found: dict[str, str] = {}
    for start in range(0, len(wanted), _IDS_PER_SEARCH):
        query = {"filter.ids": ",".join(wanted[start : start + _IDS_PER_SEARCH]), "fields": _FIELDS}
        for nct_id, study in _keep(store, client.search(query)):
            aliases = dig(study, "protocolSection.identificationModule.nctIdAliases") or []
            found |= dict.fromkeys([nct_id, *aliases], nct_id)
    return {asked: found.get(asked) for asked in wanted}


def _look_up(client: Client, store: Store, asked: str) -> str:
    for nct_id, _ in _keep(store, [client.get(f"/api/v2/studies/{asked}")]):
        return nct_id
    raise InputError("the registry's answer is not a study")


def _keep(store: Store, studies: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    for study in studies:
        if nct_id := values.nct_id(str(dig(study, "protocolSection.identificationModule.nctId"))):
            yield nct_id, save_response(store, nct_id, "current", study)
