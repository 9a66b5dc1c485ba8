"""Every table that a user brings: CSV with any common separator, spreadsheets, JSON, JSON Lines and Parquet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from amendpp.criteria.outline import MAX_CHARACTERS
from amendpp.errors import InputError, shorten
from amendpp.files import StrPath
from amendpp.records.columns import recognise
from amendpp.records.sources import Source, open_zip
from amendpp.records.study_json import unpack
from amendpp.records.writing import unquote_formula

_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".psv", ".parquet", *_SPREADSHEETS, *_JSON)
# The first never occurs, so that a table of one column keeps the commas in its cells.
_SEPARATORS = "\x1f,;\t|"
_HEADER_ROWS = 50
_HEADER_CHARACTERS = 2**16


class Row(NamedTuple):
    """The known columns of one row, under our names. `place` is for messages; a malformed row has an `error`."""

    place: str
    cells: dict[str, Any]
    error: str = ""


def read_table(source: Source | StrPath, required: Sequence[str]) -> Iterator[Row]:
    """Stream the rows of a table, less blank ones. Titles above the header are skipped.

    Raises:
        InputError: If the file cannot be read, or a `required` column is missing.
    """
    source = Source.of(source)
    opening = source.head(64).lstrip(b"\xef\xbb\xbf \t\r\n")
    if not opening:
        raise InputError(f"{source.name}: the file is empty")
    if source.suffix == ".parquet" or opening.startswith(b"PAR1"):
        return _parquet_rows(source, required)
    if source.suffix in _SPREADSHEETS:
        return _sheet_rows(source, required)
    if source.suffix in _JSON or opening.startswith(b"{"):
        return _json_rows(source, required)
    return _delimited_rows(source, required)


def is_table(source: Source) -> bool:
    """Whether a file is a table, by its name or, for such as ".txt" and standard input, by how it opens."""
    if source.suffix in SUFFIXES or re.match(rb'\s*\[?\s*\{\s*"|PAR1', source.head(64)):
        return True
    columns = _find_separator(source)[1].columns.keys()
    return len(columns) > 1 and not columns.isdisjoint({"nct_id", "eligibility_criteria"})


class _Header(NamedTuple):
    position: int
    names: tuple[str, ...]
    columns: dict[str, list[int]]

    @classmethod
    def find(cls, rows: Iterable[Sequence[Any]]) -> "_Header":
        """The row with the most known column names, or else the first of the widest."""
        named = [tuple(str(cell).strip() for cell in row) for row in islice(rows, _HEADER_ROWS)]
        headers = [cls(position, names, recognise(names)) for position, names in enumerate(named)]
        return max(headers, key=cls.rank, default=cls(0, (), {}))

    def rank(self) -> tuple[int, int]:
        return len(self.columns), sum(0 < len(name) < 40 for name in self.names)

    def check(self, source: Source, required: Sequence[str]) -> None:
        present = set(self.columns)
        if {"inclusion_criteria", "exclusion_criteria"} <= present:
            present.add("eligibility_criteria")
        if missing := [column for column in required if column not in present]:
            found = shorten(", ".join(filter(None, self.names)), 160)
            raise InputError(f"{source.name}: no {' or '.join(missing)} column; its columns are {found}")
        if repeated := [column for column, positions in self.columns.items() if len(positions) > 1]:
            raise InputError(f"{source.name}: more than one {repeated[0]} column")

    def cells(self, row: Sequence[Any]) -> dict[str, Any]:
        cells = {column: row[position] for column, (position, *_) in self.columns.items() if position < len(row)}
        if "eligibility_criteria" not in self.columns:
            sections = [(name, cells.pop(f"{name.lower()}_criteria", None)) for name in ("Inclusion", "Exclusion")]
            if joined := "\n\n".join(f"{name} Criteria:\n{text}" for name, text in sections if text):
                cells["eligibility_criteria"] = joined
        return cells


def _grid_rows(
    source: Source, grid: Iterator[Sequence[Any]], header: _Header, required: Sequence[str]
) -> Iterator[Row]:
    header.check(source, required)
    width = len(header.names)
    for number, row in enumerate(grid, start=1):
        if number <= header.position + 1 or not any(str(cell).strip() for cell in row) or tuple(row) == header.names:
            continue
        if isinstance(row[0], InputError):
            yield Row(f"{source.name}, row {number}", {}, str(row[0]))
            continue
        spilled = any(str(cell).strip() for cell in row[width:])
        error = f"{len(row)} cells under {width} columns; quote the cells that hold the separator" if spilled else ""
        yield Row(f"{source.name}, row {number}", header.cells(row), error)


def _find_separator(source: Source) -> tuple[str, _Header]:
    with source.text() as stream:
        opening = stream.read(_HEADER_CHARACTERS)
    if "\0" in opening:
        raise InputError(f"{source.name}: not UTF-8 text, nor a kind of file that amendpp reads")
    readings = [
        (mark, _Header.find(csv.reader(io.StringIO(opening, newline=""), delimiter=mark))) for mark in _SEPARATORS
    ]
    return max(readings, key=lambda reading: reading[1].rank())


def _delimited_rows(source: Source, required: Sequence[str]) -> Iterator[Row]:
    separator, header = _find_separator(source)
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_CHARACTERS))
    with source.text() as stream:
        yield from _grid_rows(
            source, _csv_cells(csv.reader(stream, delimiter=separator, strict=True)), header, required
        )


def _csv_cells(reader: Iterator[list[str]]) -> Iterator[Sequence[Any]]:
    while True:
        try:
            yield [*map(unquote_formula, next(reader))]
        except StopIteration:
            return
        except csv.Error as error:  # the reader goes on at the next line
            yield [InputError(f"a broken quote or oversized cell ({error})")]


def _sheet_rows(source: Source, required: Sequence[str]) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    if source.head(2) == b"PK":
        open_zip(source).close()
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.read_bytes()))
        pages = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names)
        grids = [page.to_python(skip_empty_area=False) for page in pages]
    except CalamineError as error:
        raise InputError(f"{source.name}: not a readable spreadsheet ({error})") from None
    sheets = sorted(((_Header.find(grid), grid) for grid in grids), key=lambda sheet: sheet[0].rank(), reverse=True)
    # Every sheet with the columns of the best one is more of the same table. The rest are notes.
    for header, grid in sheets:
        if header is sheets[0][0] or (len(header.columns) > 1 and header.columns.keys() >= set(required)):
            yield from _grid_rows(source, iter(grid), header, required)


def _parquet_rows(source: Source, required: Sequence[str]) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with source.binary() as stream:
        try:
            table = pq.ParquetFile(stream)
            names = table.schema_arrow.names
            everything = _Header.find([names])
            everything.check(source, required)
            wanted = [names[positions[0]] for positions in everything.columns.values()]
            header = _Header.find([wanted])
            batches = table.iter_batches(batch_size=1024, columns=wanted)
            rows = chain.from_iterable(
                zip(*(batch[name].to_pylist() for name in wanted), strict=True) for batch in batches
            )
            for number, row in enumerate(rows, start=1):
                yield Row(f"{source.name}, row {number}", header.cells(row))
        except pa.ArrowException as error:
            raise InputError(f"{source.name}: not a readable Parquet file ({shorten(error, 100)})") from None


def _json_rows(source: Source, required: Sequence[str]) -> Iterator[Row]:
    """Objects may differ in their keys, so a column is missing only if all of the first objects lack it."""
    objects = ((place, row) for place, value in _json_objects(source) for row in unpack(value))
    if not (first := list(islice(objects, _HEADER_ROWS))):  # the last page of a search may be empty
        return
    if not any(isinstance(value, dict) for _, value in first):
        cause = first[0][1] if isinstance(first[0][1], Exception) else "expected JSON objects"
        raise InputError(f"{source.name}: {cause}")
    keys = dict.fromkeys(key for _, value in first if isinstance(value, dict) for key in value)
    header = _Header.find([list(keys)])
    header._replace(columns={column: positions[:1] for column, positions in header.columns.items()}).check(
        source, required
    )
    for place, value in chain(first, objects):
        if isinstance(value, dict):
            yield Row(place, _Header.find([list(value)]).cells(list(value.values())))
        else:
            yield Row(place, {}, str(value) if isinstance(value, Exception) else "not a JSON object")


def _json_objects(source: Source) -> Iterator[tuple[str, Any]]:
    with source.text() as stream:
        lines = ((number, line) for number, line in enumerate(stream, start=1) if line.strip())
        first = next(lines, (1, ""))
        if isinstance(opening := _parse_json(first[1]), dict) or source.suffix in _JSON[1:]:
            yield f"{source.name}, line {first[0]}", opening
            for number, line in lines:
                yield f"{source.name}, line {number}", _parse_json(line)
            return
    document = _parse_json(source.read_text())
    if isinstance(document, Exception):
        raise InputError(f"{source.name}: {document}")
    for number, value in enumerate(document if isinstance(document, list) else [document], start=1):
        yield f"{source.name}, item {number}", value


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return InputError(f"not valid JSON ({error})")
