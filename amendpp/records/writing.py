"""Tables for people and programs to open. A cell is never a formula."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from amendpp.errors import InputError
from amendpp.files import StrPath, replacing

Rows = Iterable[Mapping[str, Any]]

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_table(rows: Rows, columns: Sequence[str], path: StrPath, types: Mapping[str, str] | None = None) -> int:
    """Write the format that the extension names: .csv, .tsv, .xlsx, .jsonl or .parquet. Returns the number of rows.

    `types` gives Parquet the Arrow type of each column that is not text.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"):
        raise InputError(f"{path}: the name must end in .csv, .tsv, .xlsx, .jsonl or .parquet")
    count = 0

    def counted() -> Iterator[dict[str, Any]]:
        nonlocal count
        for row in rows:
            count += 1
            yield {column: row.get(column) for column in columns}

    with replacing(path) as scratch:
        if suffix == ".xlsx":
            _write_sheet(counted(), columns, scratch)
        elif suffix == ".parquet":
            _write_parquet(counted(), {column: (types or {}).get(column, "string") for column in columns}, scratch)
        else:
            # Excel reads a CSV file as UTF-8 only if it has a byte-order mark.
            with scratch.open("w", encoding="utf-8" if suffix == ".jsonl" else "utf-8-sig", newline="") as stream:
                if suffix == ".jsonl":
                    write_jsonl(counted(), stream)
                else:
                    write_csv(counted(), columns, stream, delimiter="\t" if suffix == ".tsv" else ",")
    return count


def write_jsonl(rows: Rows, stream: TextIO) -> None:
    """Write each row whole, one to a line."""
    stream.writelines(json.dumps(row, default=str) + "\n" for row in rows)


def write_csv(rows: Rows, columns: Sequence[str], stream: TextIO, *, delimiter: str = ",") -> None:
    """Write `columns` of each row. Text that a spreadsheet would run gets a leading apostrophe."""
    writer = csv.writer(stream, delimiter=delimiter)
    writer.writerow(columns)
    for row in rows:
        cells = (_flat(row.get(column)) for column in columns)
        writer.writerow(f"'{cell}" if _is_formula(cell) else cell for cell in cells)


def unquote_formula(cell: Any) -> Any:
    """Undo the apostrophe that `write_csv` adds."""
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(cell: Any) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)


def _flat(value: Any) -> Any:
    return "|".join(value) if isinstance(value, list | tuple) else value


def _write_parquet(rows: Iterator[dict[str, Any]], types: Mapping[str, str], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema({column: pa.type_for_alias(name) for column, name in types.items()})
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        while batch := [{column: _flat(value) for column, value in row.items()} for row in islice(rows, 5000)]:
            writer.write_table(pa.Table.from_pylist(batch, schema))


def _write_sheet(rows: Rows, columns: Sequence[str], path: Path) -> None:
    from xlsxwriter import Workbook

    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with Workbook(path, options) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, len(columns) - 1, 14, book.add_format({"valign": "top"}))
        sheet.freeze_panes(1, 1)
        sheet.write_row(0, 0, columns)
        long_columns = set()
        for number, row in enumerate(rows, start=1):
            cells = [_flat(value) for value in row.values()]
            if sheet.write_row(number, 0, cells):
                raise InputError(
                    f"row {number:,} is too long, or one too many, for a spreadsheet: write a .csv instead"
                )
            long_columns |= {column for column, cell in enumerate(cells) if isinstance(cell, str) and len(cell) > 40}
        for column in long_columns:
            sheet.set_column(column, column, 70, book.add_format({"valign": "top", "text_wrap": True}))
