"""The paragraphs of a PDF file, without its running headers and footers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium

from amendpp.criteria.markers import Markers
from amendpp.errors import InputError
from amendpp.records.protocols.paragraphs import SYMBOLS, Paragraph
from amendpp.records.protocols.titles import is_title, section_number
from amendpp.records.sources import Source

MAX_PAGES = 2000
_MARGIN = 0.15
"""The share of a page's height, at its top and at its bottom, in which running lines are looked for."""
_PAGE_NUMBER = re.compile(r"\W*(?:page\W*)?\d+(?:\s*(?:of|/)\s*\d+)?[\s–-]*", re.IGNORECASE)
_POINTS_PER_COLUMN = 5


@dataclass(slots=True)
class _Line:
    text: str
    page: int
    left: float
    right: float
    bottom: float
    size: float
    in_margin: bool


def read_paragraphs(source: Source) -> list[Paragraph]:
    """Wrapped lines are joined again, also from one page to the next."""
    try:
        with pdfium.PdfDocument(source.read_bytes()) as document:
            if (pages := len(document)) > MAX_PAGES:
                raise InputError(f"{source.name}: has {pages:,} pages; the limit is {MAX_PAGES:,}")
            lines = [line for number, page in enumerate(document, start=1) for line in _lines(page, number)]
    except pdfium.PdfiumError as error:
        raise InputError(f"{source.name}: a damaged PDF, or one with a password ({error})") from None
    return _joined(_without_running(lines)) if lines else []


def _lines(page: Any, number: int) -> Iterator[_Line]:
    text_page, (_, floor, _, ceiling) = page.get_textpage(), page.get_cropbox()
    # PDFium writes U+FFFE for a hyphen that ends a line, and joins the two lines.
    for match in re.finditer(r"\S(?:[^\r\n]*\S)?", text_page.get_text_range()):
        ends = (pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text_page, at) for at in (match.start(), match.end() - 1))
        first, last = (text_page.get_charbox(max(index, 0), loose=True) for index in ends)
        in_margin = not _MARGIN < (first[1] - floor) / (ceiling - floor) < 1 - _MARGIN
        text = match[0].translate(SYMBOLS).replace("\ufffe", "-")
        yield _Line(text, number, first[0], last[2], last[1], last[3] - last[1], in_margin)
    text_page.close()
    page.close()


def _without_running(lines: list[_Line]) -> list[_Line]:
    """Drop what stands at one height in the margins of many pages, whatever its digits, and lone page numbers."""

    def mark(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.bottom / 2)

    pages = Counter(own for own, _ in {(mark(line), line.page) for line in lines if line.in_margin})
    often = max(2, min(0.3 * lines[-1].page, 5))
    return [
        line
        for line in lines
        if not line.in_margin
        or is_title(line.text)
        or not (pages[mark(line)] >= often or _PAGE_NUMBER.fullmatch(line.text))
    ]


def _joined(lines: list[_Line]) -> list[Paragraph]:
    view = "\n".join(line.text for line in lines)
    starts = [0, *(match.end() for match in re.finditer("\n", view))]
    markers = Markers(view, starts)
    rights: dict[int, list[float]] = {}
    for line in lines:
        rights.setdefault(line.page, []).append(line.right)
    # A page of short lines does not show where its margin is, and a wide table would overstate it.
    widest = sorted(map(max, rights.values()))[len(rights) // 2] if rights else 0
    paragraphs: list[Paragraph] = []
    for above, line, start in zip([None, *lines], lines, starts, strict=False):
        marked = bool(markers.strip(start, start + len(line.text))[0])
        if above and not marked and _continues(above, line, widest):
            paragraphs[-1].text += f" {line.text}"
        else:
            paragraphs.append(Paragraph(line.text, max(0, round(line.left / _POINTS_PER_COLUMN)), page=line.page))
    return paragraphs


def _continues(above: _Line, line: _Line, right_margin: float) -> bool:
    """Whether a line with no list marker belongs to the one above: its first word would not have fitted there."""
    if is_title(line.text) or is_title(above.text) or section_number(line.text):
        return False
    if above.page == line.page and not -line.size < above.bottom - line.bottom < 2.2 * line.size:
        return False
    if line.text[0].islower():
        return above.text[-1] != ":"
    word = (line.right - line.left) / len(line.text) * (len(line.text.split()[0]) + 3)
    return above.right + word > right_margin and (above.text[-1] not in ".;:" or line.left > above.left + 2)
