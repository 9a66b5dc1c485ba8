"""Files into the store."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from amendpp.files import StrPath
from amendpp.records import read_versions
from amendpp.registry.store import Store


class Imported(NamedTuple):
    """How many versions the files held, how many of them were new, and how many trials the store now has."""

    versions: int
    new: int
    trials: int


def import_files(paths: Iterable[StrPath]) -> Imported:
    """Add the versions in `paths` to the store. If any file is bad, nothing is added."""
    with Store() as store:
        versions, new = store.add(chain.from_iterable(map(read_versions, paths)))
        return Imported(versions, new, len(store))
