"""Drafts to forecast, from text files, tables and folders of them."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

from amendpp.criteria import parse_criteria
from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.records import tables, values
from amendpp.records.sources import Source
from amendpp.records.types import Trial

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".html", ".htm")
_DOCUMENT_SUFFIXES = (".doc", ".docx", ".odt", ".pdf", ".rtf")


class UnreadableDraftError(InputError):
    """A draft that could not be read. It travels in a batch in the draft's place."""

    def __init__(self, draft_id: str, message: str) -> None:
        super().__init__(message)
        self.draft_id = draft_id


Draft = dict[str, Any] | UnreadableDraftError


def read_drafts(path: Source | StrPath) -> Iterator[Draft]:
    """Stream the drafts in a file or folder as rows for the pipeline. A draft with no id is named after its file."""
    if not isinstance(path, Source) and Path(path).is_dir():
        yield from _folder_drafts(Path(path))
        return
    name = PurePath(path.name if isinstance(path, Source) else path).name
    try:
        source = Source.of(path)
        if source.suffix in _DOCUMENT_SUFFIXES:
            raise InputError(f"{source.name}: {source.suffix} files cannot be read; save the criteria as plain text")
        if not tables.is_table(source):
            yield {"nct_id": name, "eligibility_criteria": source.read_text()}
            return
        number = 0
        for number, (place, cells, problem) in enumerate(tables.read_table(source, ["eligibility_criteria"]), start=1):
            draft_id = values.identifier(cells.get("nct_id")) or f"{name}:{number}"
            row = {"eligibility_criteria": None} | cells | {"nct_id": draft_id}
            yield UnreadableDraftError(draft_id, f"{place}: {problem}") if problem else row
        if not number:
            raise InputError(f"{source.name}: the table has no rows")
    except InputError as error:
        yield UnreadableDraftError(name, str(error))


def read_one_draft(path: Source | StrPath) -> Trial:
    """The one trial in a file, which must have criteria."""
    name = path.name if isinstance(path, Source) else path
    draft, *others = islice(read_drafts(path), 2)
    if isinstance(draft, UnreadableDraftError):
        raise draft
    try:
        if others:
            raise InputError("holds more than one trial")
        trial = Trial.from_row(draft)
        if not parse_criteria(trial.eligibility_criteria or ""):
            raise InputError("holds no criteria")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return trial


def _folder_drafts(folder: Path) -> Iterator[Draft]:
    suffixes = (*_TEXT_SUFFIXES, *_DOCUMENT_SUFFIXES, *tables.SUFFIXES)
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        # Hidden files and Office's "~$" lock files are not drafts.
        if path.suffix.lower() in suffixes
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    if not paths:
        yield UnreadableDraftError(folder.name, f"{folder}: the folder holds no text files or tables")
    for path in paths:
        yield from read_drafts(path)


def with_metadata(draft: Draft, metadata: Trial) -> Draft:
    """Fill the fields that a draft leaves empty."""
    if isinstance(draft, dict):
        return draft | {name: value for name, value in metadata.to_row().items() if value and not draft.get(name)}
    return draft
