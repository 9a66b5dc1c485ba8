"""Files into the store."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from amendpp.files import StrPath
from amendpp.records import read_versions
from amendpp.registry.store import Store


class Imported(NamedTuple):
    """How many versions the files held, how many of them were new, and how many trials the store now has."""

    versions: int
    new: int
    trials: int


def import_files(paths: Iterable[StrPath], *, date: datetime.date | None = None) -> Imported:
    """Add the versions in `paths` to the store, or nothing if any file is bad. `date` dates those that carry none."""
    with Store() as store:
        versions, new = store.add(read_versions(*paths, date=date))
        return Imported(versions, new, len(store))
