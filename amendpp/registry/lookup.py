"""NCT ids as drafts to forecast."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.records import read_drafts, values
from amendpp.records.drafts import Draft, UnreadableDraftError
from amendpp.records.sources import Source
from amendpp.records.study_json import study_row
from amendpp.registry.client import BASE_URL, Client
from amendpp.registry.store import Store, default_path


def read_inputs(inputs: Iterable[Source | StrPath], *, base_url: str | None = None) -> Iterator[Draft]:
    """Stream the drafts of files, folders and NCT ids, in order.

    An id stands for the trial's first stored version. If the store lacks it, the registry is asked for the current
    record, and is sent that id alone.
    """
    with ExitStack() as stack:

        @cache
        def connect() -> Client:
            return stack.enter_context(Client(base_url or BASE_URL))

        for name in inputs:
            nct_id = values.nct_id(name) if isinstance(name, str) and not Path(name).exists() else None
            if not nct_id:
                yield from read_drafts(name)
                continue
            try:
                yield _stored(nct_id) or study_row(connect().get(f"/api/v2/studies/{nct_id}"))
            except InputError as error:
                yield UnreadableDraftError(nct_id, f"{nct_id} is not in the store, and {error}")


def _stored(nct_id: str) -> Draft | None:
    if not default_path().exists():
        return None
    with Store() as store:
        history = store.history(nct_id)
    return history.seen[0].to_row() if history and history.seen else None
