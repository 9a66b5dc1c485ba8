"""AACT's pipe-delimited tables: `eligibilities.txt`, joined to whichever of the others came with it."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import PurePath
from typing import Any

from amendpp.errors import InputError
from amendpp.records import values
from amendpp.records.sources import Source
from amendpp.records.tables import Row, read_table

# For each table of lists, our fields and the columns that they come from.
_LISTS = {
    "conditions.txt": {"conditions": "name"},
    "interventions.txt": {"interventions": "name", "intervention_types": "intervention_types"},
    "browse_conditions.txt": {"mesh_terms": "mesh_terms"},
}
TABLES = ("eligibilities.txt", "studies.txt", *_LISTS)
_DATE_IN_NAME = re.compile(r"(?<!\d)(20\d\d)-?(0[1-9]|1[0-2])-?([0-2]\d|3[01])(?!\d)")


def aact_rows(tables: dict[str, Source]) -> Iterator[Row]:
    """A row for each trial. It is dated as `studies.txt` says, or by a date in the name of the zip or folder."""
    if "eligibilities.txt" not in tables:
        raise InputError(
            f"{next(iter(tables.values())).name}: AACT keeps the criteria in eligibilities.txt; give that too"
        )
    main = tables["eligibilities.txt"]
    named = _DATE_IN_NAME.search(PurePath(main.name).parent.name)
    # A database with no name is a temporary file, so the tables of a full export need no memory.
    with closing(sqlite3.connect("")) as joined:
        joined.execute("CREATE TABLE facts (nct_id TEXT, name TEXT, cells TEXT)")
        for name in TABLES[1:]:
            if name in tables:
                joined.executemany("INSERT INTO facts VALUES (?, ?, ?)", _facts(name, tables[name]))
        joined.execute("CREATE INDEX by_trial ON facts (nct_id)")
        for row in read_table(main, ["nct_id", "eligibility_criteria"]):
            cells: dict[str, Any] = {}
            for name, text in joined.execute(
                "SELECT name, cells FROM facts WHERE nct_id = ?", (row.cells.get("nct_id"),)
            ):
                found = json.loads(text)
                cells |= {} if name in _LISTS else found
                for field, column in _LISTS.get(name, {}).items():
                    cells.setdefault(field, []).append(found.get(column))
            date = values.processing_date(cells.get("processed")) or (named and "-".join(named.groups()))
            yield row._replace(cells=cells | {"date": date, "source": None} | row.cells)


def _facts(name: str, table: Source) -> Iterator[tuple[str, str, str]]:
    for place, cells, problem in read_table(table, ["nct_id"]):
        if problem:
            raise InputError(f"{place}: {problem}")
        if cells.get("mesh_type") != "mesh-ancestor":
            yield cells.get("nct_id", ""), name, json.dumps(cells)
