"""Dated versions of trials, from the files that hold them."""

from collections.abc import Iterator
from functools import cache

from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.records import values
from amendpp.records.sources import Source
from amendpp.records.tables import read_table
from amendpp.records.types import Version

_REQUIRED = ("nct_id", "date", "eligibility_criteria")


def read_versions(path: Source | StrPath) -> Iterator[Version]:
    """Stream the versions in a table with one row for each trial and date."""
    source = Source.of(path)

    @cache
    def day_first() -> bool | None:
        shown = {values.evident_day_first(row.cells.get("date")) for row in read_table(source, _REQUIRED)} - {None}
        return shown.pop() if len(shown) == 1 else None

    for place, cells, problem in read_table(source, _REQUIRED):
        try:
            if problem:
                raise InputError(problem)
            try:
                yield Version.from_row(cells)
            except values.AmbiguousDateError:
                yield Version.from_row(cells | {"date": values.date(cells["date"], day_first=day_first())})
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
