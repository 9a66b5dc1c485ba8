"""The paragraphs of a .docx file, with tracked changes read as accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

from docx.oxml.ns import qn
from docx.package import Package
from lxml.etree import LxmlError

from amendpp.errors import InputError
from amendpp.records.protocols.paragraphs import RAISED, SYMBOLS, Paragraph
from amendpp.records.protocols.titles import is_title, looks_like_heading, title_of
from amendpp.records.sources import MAX_DOCUMENT_BYTES, Source, open_zip

_P, _R, _SDT, _T, _TR, _VAL = map(qn, ("w:p", "w:r", "w:sdt", "w:t", "w:tr", "w:val"))
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_GONE = {qn("w:del"), qn("w:moveFrom"), _FALLBACK}
_TEXTS = {_T, qn("m:t")}
_SPELLED = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_TWIPS_PER_COLUMN = 90
_MAX_TWIPS = 22 * 1440
_BODY_TEXT = 9
_OFF = ("0", "false", "off", "none")


def read_paragraphs(source: Source) -> list[Paragraph]:
    """The paragraphs of the body and its tables, in order, less the table of contents."""
    if source.head(4) == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{source.name}: has a password, or is an old .doc file; save it as a plain .docx")
    with open_zip(source) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{source.name}: unpacks to more than the limit of {MAX_DOCUMENT_BYTES // 2**20} MB")
    try:
        with source.binary() as stream:
            part: Any = Package.open(stream).main_document_part
        return _Reader(part).read(part.element.body)
    except InputError:
        raise
    except (LxmlError, KeyError, ValueError, AttributeError, TypeError) as error:
        raise InputError(f"{source.name}: not a readable Word document ({error})") from None


class _Run(NamedTuple):
    text: str
    bold: bool
    size: float


class _Reader:
    def __init__(self, part: Any) -> None:
        self.styles = {style.get(qn("w:styleId")): style for style in part.styles.element.iter(qn("w:style"))}
        numbered = [rel.target_part for rel in part.rels.values() if rel.reltype.endswith("/numbering")]
        self.numbering = numbered[0].element if numbered else None
        self.lineage, self.list_level = cache(self._lineage), cache(self._list_level)
        self.look = cache(self._look)
        self.counts: Counter[tuple[str | None, int]] = Counter()
        self.numbered: list[tuple[Paragraph, str | None, int]] = []

    def read(self, body: Any) -> list[Paragraph]:
        """A numbered list with "Inclusion criteria" among its items is the outline of a document with no styles."""
        paragraphs = list(self._paragraphs(body))
        outlines = {
            list_id: depth
            for paragraph, list_id, depth in self.numbered
            if (title := title_of(paragraph.text)) and title.end == len(paragraph.text) and not title.qualified
        }
        for paragraph, list_id, depth in self.numbered:
            if depth <= outlines.get(list_id, -1) and looks_like_heading(paragraph.text):
                paragraph.level = paragraph.level or depth + 1
        return paragraphs

    def _paragraphs(self, body: Any) -> Iterator[Paragraph]:
        """A paragraph whose mark was deleted runs on into the next."""
        carried, last_row = "", None
        for element in _in_reading_order(body):
            ancestors = list(element.iterancestors())
            rows = [parent for parent in ancestors if parent.tag == _TR]
            if any(parent.tag in _GONE or _is_prompt(parent) for parent in ancestors) or any(
                _child(row, "trPr/del") is not None for row in rows
            ):
                continue
            chain = [element, *self.lineage(_value([element], "pPr/pStyle"))]
            runs = list(self._visible(element))
            text = carried + "".join(run.text for run in runs)
            joins = any(_child(element, f"pPr/rPr/{name}") is not None for name in ("del", "moveFrom"))
            carried = text if joins and element.getnext() is not None else ""
            if text.strip() and not carried:
                row = rows[0] if rows else None
                yield from self._described(chain, text, runs, opens_row=row is not None and row is not last_row)
                last_row = row

    def _visible(self, element: Any) -> Iterator[_Run]:
        """Hidden text, in which templates give their instructions, and text that is struck through are left out."""
        style_id = _value([element], "pPr/pStyle")
        for run in _runs(element):
            styled = self.look(style_id, _value([run], "rPr/rStyle"))
            look = styled | _properties(run)
            if not any(look.get(name, "0") not in _OFF for name in ("vanish", "strike", "dstrike")):
                size = look.get("sz", "")
                yield _Run(_run_text(run), look.get("b", "0") not in _OFF, int(size) / 2 if size.isdecimal() else 0)

    def _look(self, paragraph_style: str | None, run_style: str | None) -> dict[str, str]:
        styles = reversed([*self.lineage(run_style), *self.lineage(paragraph_style)])
        return {name: value for style in styles for name, value in _properties(style).items()}

    def _described(self, chain: list[Any], text: str, runs: list[_Run], *, opens_row: bool) -> Iterator[Paragraph]:
        name = (_value(chain[1:2], "name") or "").lower()
        if name.startswith("toc"):
            return
        depth = int(_value(chain, "pPr/numPr/ilvl") or 0)
        list_id = _value(chain, "pPr/numPr/numId")
        numbering = self.list_level(list_id, depth)
        form = "none" if numbering is None else _value([numbering], "numFmt")
        listed = form != "none"
        placed = [chain[0], *([] if numbering is None else [numbering]), *chain[1:]]
        left = _value(placed, "pPr/ind", "w:left") or _value(placed, "pPr/ind", "w:start") or ""
        indent = min(int(left), _MAX_TWIPS) // _TWIPS_PER_COLUMN if left.isdigit() else 4 * depth
        outline = int(_value(chain, "pPr/outlineLvl") or _BODY_TEXT)
        first, *others = text.translate(SYMBOLS).strip().split("\n")
        inked = [run for run in runs if run.text.strip()]
        paragraph = Paragraph(first.strip(), indent, outline + 1 if outline < _BODY_TEXT else None, listed)
        paragraph.bold, paragraph.size = all(run.bold for run in inked), inked[0].size if inked else 0
        paragraph.opens_row = opens_row
        if form not in ("none", "bullet"):
            self.counts[list_id, depth] += 1
            self.counts[list_id, depth + 1] = 0
            paragraph.number = self.counts[list_id, depth] if form in ("decimal", "decimalZero") else 0
            self.numbered.append((paragraph, list_id, depth))
        yield paragraph
        yield from (Paragraph(line.strip(), indent + 2 * listed) for line in others if line.strip())

    def _lineage(self, style_id: str | None) -> list[Any]:
        """A style, and those that it is based on."""
        found: list[Any] = []
        while (style := self.styles.get(style_id)) is not None and style not in found:
            found.append(style)
            style_id = _value([style], "basedOn")
        return found

    def _list_level(self, list_id: str | None, depth: int) -> Any:
        if self.numbering is None or not (list_id or "").isdigit() or not int(list_id or 0):
            return None
        abstract = f"../w:num[@w:numId={list_id}]/w:abstractNumId/@w:val"
        levels = self.numbering.xpath(f"w:abstractNum[@w:abstractNumId={abstract}]/w:lvl[@w:ilvl={depth}]")
        return levels[0] if levels else self.numbering  # a list that is defined elsewhere is still a list


def _in_reading_order(parent: Any) -> Iterator[Any]:
    """Every paragraph. A table with inclusion and exclusion criteria side by side is read down its columns."""
    for element in parent:
        if element.tag == _P:
            yield from element.iter(_P)
            continue
        grid = [row.findall(qn("w:tc")) for row in element.findall(_TR)]
        titles = [
            [is_title("".join(_run_text(run) for p in cell.iter(_P) for run in _runs(p)).strip()) for cell in row]
            for row in grid[:2]
        ]
        if (header := next((at for at, row in enumerate(titles) if sum(row) > 1), None)) is None:
            yield from _in_reading_order(element)
        else:
            cells = (cell for column in zip_longest(*grid[header:]) for cell in column if cell is not None)
            yield from (paragraph for cell in cells for paragraph in cell.iter(_P))


def _runs(parent: Any) -> Iterator[Any]:
    """The runs of a paragraph, less the prompts of empty content controls. A text box is read by itself."""
    for run in parent:
        if run.tag in (_R, qn("m:r")):
            yield run
        elif run.tag not in _GONE and run.tag != _P and not _is_prompt(run):
            yield from _runs(run)


def _is_prompt(element: Any) -> bool:
    return element.tag == _SDT and _is_on(element, "sdtPr/showingPlcHdr")


def _properties(element: Any) -> dict[str, str]:
    """The character formatting that a run or a style sets."""
    children = element.iterfind(f"{_path('rPr')}/*")
    return {child.tag.rpartition("}")[2]: child.get(_VAL, "1") for child in children}


def _run_text(run: Any) -> str:
    text = "".join(
        (part.text or "")
        if part.tag in _TEXTS
        else chr(0xF000 | int(part.get(qn("w:char")), 16) & 0xFF)
        if part.tag == qn("w:sym")
        else _SPELLED.get(part.tag, "")
        for part in run
    )
    if _value([run], "rPr/vertAlign") == "superscript":
        return text.translate(RAISED)
    if _is_on(run, "rPr/u") and re.fullmatch(r"\s*[<>+]\s*", text):  # the typist's way to write "or equal to"
        return text.translate(str.maketrans("<>+", "≤≥±"))
    return text


@cache
def _path(names: str) -> str:
    return "/".join(qn(f"w:{name}") for name in names.split("/"))


def _child(element: Any, names: str) -> Any:
    return element.find(_path(names))


def _is_on(element: Any, names: str) -> bool:
    return (child := _child(element, names)) is not None and child.get(_VAL) not in _OFF


def _value(chain: list[Any], names: str, attribute: str = "w:val") -> str | None:
    """The first value that an element of `chain` sets."""
    children = (_child(element, names) for element in chain)
    return next((value for child in children if child is not None and (value := child.get(qn(attribute)))), None)
