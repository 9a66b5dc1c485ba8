"""Drafts to forecast, from text files, protocols, tables and folders of them."""

import datetime
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path, PurePath
from typing import Any

from amendpp.criteria import parse_criteria
from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.records import aact, formats, protocols, values
from amendpp.records.sources import Source
from amendpp.records.tables import Row
from amendpp.records.types import Trial, Version

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".html", ".htm")
_UNREADABLE_SUFFIXES = (".doc", ".odt", ".rtf")


class UnreadableDraftError(InputError):
    """A draft that could not be read. It travels in a batch in the draft's place."""

    def __init__(self, draft_id: str, message: str) -> None:
        super().__init__(message)
        self.draft_id = draft_id


Draft = dict[str, Any] | UnreadableDraftError


def read_drafts(path: Source | StrPath) -> Iterator[Draft]:
    """Stream the drafts in a file or folder as rows for the pipeline.

    A draft with no id is named after its file. Of several dated versions of a trial in a row, the first is the draft.
    """
    name = PurePath(path.name if isinstance(path, Source) else path).name
    try:
        if isinstance(path, Source) or not Path(path).is_dir():
            yield from _file_drafts(Source.of(path), name)
        elif Path(path, aact.TABLES[0]).exists():  # AACT's tables are one table between them
            yield from _record_drafts(path, name)
        else:
            yield from _folder_drafts(Path(path))
    except InputError as error:
        yield UnreadableDraftError(name, str(error))


def _file_drafts(source: Source, name: str) -> Iterable[Draft]:
    if source.suffix in _UNREADABLE_SUFFIXES:
        raise InputError(f"{source.name}: {source.suffix} files cannot be read; save it as .docx, PDF or plain text")
    if source.suffix in protocols.SUFFIXES:
        text, place = protocols.read_protocol(source)
        return [{"nct_id": name, "eligibility_criteria": text, "found_under": place}]
    if formats.holds_records(source):
        return _record_drafts(source, name)
    return [{"nct_id": name, "eligibility_criteria": source.read_text()}]


def _record_drafts(source: Source | StrPath, name: str) -> Iterator[Draft]:
    number = 0
    for number, (place, cells, problem) in enumerate(_first_versions(source), start=1):
        draft_id = values.identifier(cells.get("nct_id")) or f"{name}:{number}"
        row = {"eligibility_criteria": None} | cells | {"nct_id": draft_id}
        yield UnreadableDraftError(draft_id, f"{place}: {problem}") if problem else row
    if not number:
        raise InputError(f"{name}: the table has no rows")


def _first_versions(source: Source | StrPath) -> Iterator[Row]:
    def trial(row: Row) -> object:
        dated = row.cells.get("date") and not row.error
        return (dated and values.identifier(row.cells.get("nct_id"))) or object()

    rows = (row for _, row in formats.read_records([source], ["eligibility_criteria"]))
    for _, group in groupby(rows, key=trial):
        versions = list(group)
        versions = [row for row in versions if row.cells.get("eligibility_criteria")] or versions
        dates = [date for row in versions if len(versions) > 1 and (date := values.first_day(str(row.cells["date"])))]
        yield versions[dates.index(min(dates)) if len(dates) == len(versions) else 0]


def read_one_draft(path: Source | StrPath) -> Version:
    """The one trial in a file, which must have criteria. Of a protocol, `source` says where they were found."""
    name = path.name if isinstance(path, Source) else path
    draft, *others = islice(read_drafts(path), 2)
    if isinstance(draft, UnreadableDraftError):
        raise draft
    try:
        if others:
            raise InputError("holds more than one trial")
        # A diff needs its other fields, but no date.
        trial = Version.from_row(draft | {"date": datetime.date.max, "source": draft.get("found_under")})
        if not parse_criteria(trial.eligibility_criteria or ""):
            raise InputError("holds no criteria")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return trial


def _folder_drafts(folder: Path) -> Iterator[Draft]:
    suffixes = (*_TEXT_SUFFIXES, *_UNREADABLE_SUFFIXES, *protocols.SUFFIXES, *formats.SUFFIXES)
    files = (path for path in sorted(folder.rglob("*")) if not formats.is_hidden(path.relative_to(folder)))
    paths = [path for path in files if path.suffix.lower() in suffixes]
    if not paths:
        yield UnreadableDraftError(folder.name, f"{folder}: the folder holds no text files, protocols or tables")
    for path in paths:
        yield from read_drafts(path)


def with_metadata(draft: Draft, metadata: Trial) -> Draft:
    """Fill the fields that a draft leaves empty."""
    if isinstance(draft, dict):
        return draft | {name: value for name, value in metadata.to_row().items() if value and not draft.get(name)}
    return draft
