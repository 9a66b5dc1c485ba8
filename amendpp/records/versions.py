"""Dated versions of trials, from the files that hold them."""

import datetime
from collections.abc import Iterator
from functools import cache
from typing import Any

from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.records import values
from amendpp.records.formats import read_records
from amendpp.records.sources import Source
from amendpp.records.tables import read_table
from amendpp.records.types import Version

_REQUIRED = ("nct_id", "eligibility_criteria")


def read_versions(*paths: Source | StrPath, date: datetime.date | None = None) -> Iterator[Version]:
    """Stream the versions in any of the formats of docs/data.md. `date` is for snapshots that carry none."""

    @cache
    def column(table: Source, name: str) -> set[Any]:
        """What only a whole column can tell: which of day and month comes first, or where numbering starts."""
        read = values.evident_day_first if name == "date" else values.count
        return {read(row.cells.get(name)) for row in read_table(table, _REQUIRED)} - {None}

    for source, (place, cells, problem) in read_records(paths, _REQUIRED):
        try:
            if problem:
                raise InputError(problem)
            if values.is_blank(cells.get("date")):
                if not date:
                    raise InputError("no date: add a date column, or give the snapshot's date with --date")
                cells["date"] = date
            if "registry_version" not in cells and (number := values.count(cells.get("version_number"))) is not None:
                # cthist counted from 1 on the classic site, and counts from 0 on the present one.
                cells["registry_version"] = number - (0 not in column(source, "version_number"))
            try:
                yield Version.from_row(cells)
            except values.AmbiguousDateError:
                orders = column(source, "date")
                day_first = next(iter(orders)) if len(orders) == 1 else None
                yield Version.from_row(cells | {"date": values.date(cells["date"], day_first=day_first)})
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
