"""Which reader a file needs. Folders and zips are opened, and stream their members."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath

from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.records import aact, tables
from amendpp.records.sources import Source, open_zip
from amendpp.records.tables import Row

_RECORD_SUFFIXES = (".xml", ".html", ".htm", *tables.SUFFIXES)
SUFFIXES = (".zip", *_RECORD_SUFFIXES)


def read_records(paths: Iterable[Source | StrPath], required: Sequence[str]) -> Iterator[tuple[Source, Row]]:
    """Stream the rows of every record file among `paths` or inside them, each with its file."""
    exports: defaultdict[PurePath, dict[str, Source]] = defaultdict(dict)
    for path in paths:
        for source in _members(path):
            if (name := PurePath(source.name)).name.lower() in aact.TABLES:
                exports[name.parent][name.name.lower()] = source
            else:
                yield from ((source, row) for row in _rows(source, required))
    for export in exports.values():
        yield from ((export["eligibilities.txt"], row) for row in aact.aact_rows(export))


def holds_records(source: Source) -> bool:
    """Whether a file is a table or one of the registry's formats, as opposed to criteria text."""
    return source.suffix in (".zip", ".xml") or _markup(source) is not None or tables.is_table(source)


def is_hidden(path: PurePath) -> bool:
    """Whether a path within a folder or zip is hidden, one of Office's lock files, or macOS's litter."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def _rows(source: Source, required: Sequence[str]) -> Iterable[Row]:
    markup = None if source.suffix in tables.SUFFIXES else _markup(source)
    if markup == "record" or source.suffix == ".xml":
        from amendpp.records.legacy_xml import xml_row

        return [Row(source.name, xml_row(source))]
    if markup == "page":
        from amendpp.records.classic_pages import page_rows

        return [Row(source.name, cells) for cells in page_rows(source)]
    if not tables.is_table(source):
        raise InputError(
            f"{source.name}: not a table of trials, nor the registry's JSON, XML or History of Changes page"
        )
    return tables.read_table(source, required)


def _markup(source: Source) -> str | None:
    opening = source.head(8192)
    return "record" if b"<clinical_study" in opening else "page" if b"History of Changes for Study" in opening else None


def members(path: Source | StrPath, suffixes: Sequence[str]) -> Iterator[Source]:
    """The files in a folder or zip that have one of `suffixes`. Any other path is its own only member."""
    if not isinstance(path, Source) and Path(path).is_dir():
        for file in sorted(Path(path).rglob("*")):
            if _wanted(file.relative_to(path), (".zip", *suffixes)):
                yield from members(file, suffixes)
    elif (source := Source.of(path)).suffix == ".zip":
        archive = open_zip(source)
        for member in archive.infolist():
            if _wanted(PurePath(member.filename), suffixes):
                yield Source(f"{source.name}/{member.filename}", partial(archive.open, member))
    else:
        yield source


def _members(path: Source | StrPath) -> Iterator[Source]:
    found = members(path, _RECORD_SUFFIXES)
    if (first := next(found, None)) is None:
        raise InputError(f"{path.name if isinstance(path, Source) else path}: holds no records of trials")
    yield first
    yield from found


def _wanted(path: PurePath, suffixes: Sequence[str]) -> bool:
    return not is_hidden(path) and (path.suffix.lower() in suffixes or path.name.lower() in aact.TABLES)
