"""The paragraphs of a .docx file, with tracked changes read as accepted."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import Any

from docx.oxml.ns import qn
from docx.package import Package
from lxml.etree import LxmlError

from amendpp.errors import InputError
from amendpp.records.protocols.paragraphs import SYMBOLS, Paragraph
from amendpp.records.protocols.titles import is_title
from amendpp.records.sources import MAX_DOCUMENT_BYTES, Source, open_zip

_P, _R, _T, _TR, _VAL = map(qn, ("w:p", "w:r", "w:t", "w:tr", "w:val"))
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_GONE = {qn("w:del"), qn("w:moveFrom"), _FALLBACK}
_TEXTS = {_T, qn("m:t")}
_SPELLED = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_TWIPS_PER_COLUMN = 90
_BODY_TEXT = 9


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
        return list(_Reader(part).paragraphs(part.element.body))
    except InputError:
        raise
    except (LxmlError, KeyError, ValueError, AttributeError) as error:
        raise InputError(f"{source.name}: not a readable Word document ({error})") from None


class _Reader:
    def __init__(self, part: Any) -> None:
        self.styles = {style.get(qn("w:styleId")): style for style in part.styles.element.iter(qn("w:style"))}
        numbered = [rel.target_part for rel in part.rels.values() if rel.reltype.endswith("/numbering")]
        self.numbering = numbered[0].element if numbered else None
        self.lineage, self.list_level = cache(self._lineage), cache(self._list_level)

    def paragraphs(self, body: Any) -> Iterator[Paragraph]:
        """A paragraph whose mark was deleted runs on into the next."""
        carried, last_row = "", None
        for element in _in_reading_order(body):
            ancestors = list(element.iterancestors())
            rows = [parent for parent in ancestors if parent.tag == _TR]
            if any(parent.tag in _GONE for parent in ancestors) or any(
                _child(row, "trPr/del") is not None for row in rows
            ):
                continue
            runs = list(_runs(element))
            text = carried + "".join(words for words, _ in runs)
            joins = any(_child(element, f"pPr/rPr/{name}") is not None for name in ("del", "moveFrom"))
            carried = text if joins and element.getnext() is not None else ""
            if text.strip() and not carried:
                row = rows[0] if rows else None
                bold = all(bold for words, bold in runs if words.strip())
                yield from self._described(element, text, bold, opens_row=row is not None and row is not last_row)
                last_row = row

    def _described(self, element: Any, text: str, bold: bool, *, opens_row: bool) -> Iterator[Paragraph]:
        chain = [element, *self.lineage(_value([element], "pPr/pStyle"))]
        name = (_value(chain[1:2], "name") or "").lower()
        if name.startswith("toc"):
            return
        depth = int(_value(chain, "pPr/numPr/ilvl") or 0)
        numbering = self.list_level(_value(chain, "pPr/numPr/numId"), depth)
        listed = numbering is not None and _value([numbering], "numFmt") != "none"
        placed = [element, *([] if numbering is None else [numbering]), *chain[1:]]
        left = _value(placed, "pPr/ind", "w:left") or _value(placed, "pPr/ind", "w:start") or ""
        indent = int(left) // _TWIPS_PER_COLUMN if left.isdigit() else 4 * depth
        outline = int(_value(chain, "pPr/outlineLvl") or _BODY_TEXT)
        first, *others = text.translate(SYMBOLS).strip().split("\n")
        yield Paragraph(first, indent, outline + 1 if outline < _BODY_TEXT else None, listed, bold, opens_row=opens_row)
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
            [is_title("".join(words for p in cell.iter(_P) for words, _ in _runs(p)).strip()) for cell in row]
            for row in grid[:2]
        ]
        if (header := next((at for at, row in enumerate(titles) if sum(row) > 1), None)) is None:
            yield from _in_reading_order(element)
        else:
            cells = (cell for column in zip_longest(*grid[header:]) for cell in column if cell is not None)
            yield from (paragraph for cell in cells for paragraph in cell.iter(_P))


def _runs(parent: Any) -> Iterator[tuple[str, bool]]:
    """The visible text of each run, and whether it is bold. A paragraph within, as in a text box, is read by itself."""
    for run in parent:
        if run.tag in (_R, qn("m:r")):
            if not _is_on(run, "rPr/vanish"):
                yield _run_text(run), _is_on(run, "rPr/b")
        elif run.tag not in _GONE and run.tag != _P:
            yield from _runs(run)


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
        return text.translate(_RAISED)
    if _is_on(run, "rPr/u") and re.fullmatch(r"\s*[<>+]\s*", text):  # the typist's way to write "or equal to"
        return text.translate(str.maketrans("<>+", "≤≥±"))
    return text


@cache
def _path(names: str) -> str:
    return "/".join(qn(f"w:{name}") for name in names.split("/"))


def _child(element: Any, names: str) -> Any:
    return element.find(_path(names))


def _is_on(element: Any, names: str) -> bool:
    return (child := _child(element, names)) is not None and child.get(_VAL) not in ("0", "false", "off", "none")


def _value(chain: list[Any], names: str, attribute: str = "w:val") -> str | None:
    """The first value that an element of `chain` sets."""
    children = (_child(element, names) for element in chain)
    return next((value for child in children if child is not None and (value := child.get(qn(attribute)))), None)
