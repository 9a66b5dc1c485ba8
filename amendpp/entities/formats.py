"""Annotated criteria as they are shared: brat, BIO/CoNLL, and the table of Tseo et al. (FRD)."""

import hashlib
import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path, PurePath
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from amendpp.entities.spans import Span, spans_of_tags
from amendpp.errors import InputError, shorten
from amendpp.files import StrPath
from amendpp.records.formats import members
from amendpp.records.sources import Source

_SUFFIXES = (".ann", ".txt", ".bio", ".conll", ".iob", ".tsv")
_NCT_ID = re.compile(r"NCT\d{8}", re.IGNORECASE)
_BRAT_SPAN = re.compile(r"T\w+\t(\S+) (\d+ \d+(?:;\d+ \d+)*)\t(.*)")
_TAG = re.compile(r"O|[BIESLU][-_]\S+", re.IGNORECASE)
_FRD_SPAN = re.compile(r"(\d+):(\d+):([^,\s]+)")
_FRD_LINE = re.compile(rf"^{_FRD_SPAN.pattern}\S*\t", re.MULTILINE)


class Document(NamedTuple):
    """A text, the trial that it belongs to, its spans, and a message for each that does not match the text."""

    id: str
    trial: str
    text: str
    spans: list[Span]
    mismatches: list[str]


def read_documents(path: StrPath) -> Iterator[Document]:
    """The documents of a file, folder or zip. Where there are `.ann` files, only they and their texts are read."""
    given = Path(path)
    paths = [given, given.with_suffix(".txt")] if given.suffix.lower() == ".ann" else [given]
    sources = [source for part in paths for source in members(part, _SUFFIXES)]
    texts = {source.name[:-4]: source for source in sources if source.suffix == ".txt"}
    if annotated := [source for source in sources if source.suffix == ".ann"]:
        for source in annotated:
            if source.name[:-4] not in texts:
                raise InputError(f"{source.name}: there is no .txt file of the same name beside it")
            yield _brat(source, texts[source.name[:-4]].read_text())
        return
    for source in sources:
        text = source.read_text()
        yield from _frd(source.name, text) if _FRD_LINE.search(text) else _conll(source.name, text)


def _trial_in(name: str) -> str | None:
    found = _NCT_ID.search(PurePath(name).name)
    return found[0].upper() if found else None


def _text_id(text: str) -> str:
    """Stands for a trial that is not named, so that copies of one text fall in one fold."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _lines(name: str, text: str) -> Iterator[tuple[str, str]]:
    """Each line after its place. `splitlines` would also cut at the form feeds and such that a quoted span may hold."""
    return ((f"{name}, line {number}", line) for number, line in enumerate(re.split("\r\n?|\n", text), start=1))


def _checked(span: Span, text: str, place: str) -> Span:
    if not 0 <= span.start < span.end <= len(text):
        raise InputError(f"{place}: the span {span.start}-{span.end} is not within the text's {len(text):,} characters")
    return span


def _brat(source: Source, text: str) -> Document:
    spans, mismatches = [], []
    for place, line in _lines(source.name, source.read_text()):
        if not re.match(r"T\d", line):
            continue
        if not (match := _BRAT_SPAN.fullmatch(line)):
            raise InputError(f"{place}: expected an id, a type with offsets, and the text, parted by tabs")
        kind, offsets, quoted = match.groups()
        parts = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
        found = [" ".join(text[start:end] for start, end in order) for order in (parts, sorted(parts))]
        if quoted not in found:
            alike = Prefix.similarity(quoted, found[0])
            says, has = (words[max(0, alike - 30) : alike + 50] for words in (quoted, found[0]))
            mismatches.append(f"{place}: the span says {says!r}, but the text has {has!r}")
        span = Span(min(start for start, _ in parts), max(end for _, end in parts), kind, len(parts))
        spans.append(_checked(span, text, place))
    stem = PurePath(source.name).stem
    return Document(stem, _trial_in(stem) or re.sub("_(inc|exc)$", "", stem), text, spans, mismatches)


def _frd(name: str, content: str) -> Iterator[Document]:
    for number, (place, line) in enumerate(_lines(name, content), start=1):
        if not line.strip():
            continue
        listed, tab, text = line.partition("\t")
        matches = [_FRD_SPAN.fullmatch(item) for item in listed.split(",") if item]
        if not tab or not all(matches):
            raise InputError(f"{place}: expected start:end:label,... then a tab and the text")
        spans = [Span(int(match[1]) - 1, int(match[2]) - 1, match[3]) for match in matches if match]
        yield Document(
            f"{PurePath(name).stem}:{number}", _text_id(text), text, [_checked(span, text, place) for span in spans], []
        )


def _conll(name: str, content: str) -> Iterator[Document]:
    """A document is what -DOCSTART- parts, or else a file named for a trial, or else a sentence."""
    trial, parted = _trial_in(name), "-DOCSTART-" in content
    documents: list[list[list[tuple[str, str]]]] = [[]]
    for filled, group in groupby(_lines(name, content), key=lambda entry: bool(entry[1].strip())):
        sentence: list[tuple[str, str]] = []
        for place, line in group if filled else ():
            word, *columns = line.split()
            if word == "-DOCSTART-":
                documents.append([])
            elif columns and _TAG.fullmatch(columns[-1]):
                sentence.append((word, columns[-1]))
            else:
                raise InputError(f"{place}: expected a word and a tag such as B-Drug or O, not {shorten(line)}")
        if sentence:
            documents[-1].append(sentence)
            documents += [] if trial or parted else [[]]
    for number, sentences in enumerate(filter(None, documents), start=1):
        text, spans = _joined(sentences)
        yield Document(f"{PurePath(name).stem}:{number}", trial or _text_id(text), text, spans, [])


def _joined(sentences: list[list[tuple[str, str]]]) -> tuple[str, list[Span]]:
    lines, spans, position = [], [], 0
    for sentence in sentences:
        words, tags = zip(*sentence, strict=True)
        starts = list(accumulate((len(word) + 1 for word in words), initial=position))
        spans += [Span(starts[run.start], starts[run.end] - 1, run.type) for run in spans_of_tags(tags)]
        lines.append(" ".join(words))
        position = starts[-1]
    return "\n".join(lines), spans
