"""The paragraphs of a PDF file, without its running headers and footers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from ctypes import c_double, c_float, create_string_buffer
from dataclasses import dataclass
from itertools import groupby
from statistics import median
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from amendpp.criteria.markers import Markers
from amendpp.errors import InputError
from amendpp.records.protocols.paragraphs import RAISED, SYMBOLS, Paragraph
from amendpp.records.protocols.titles import LABEL, is_title, section_number
from amendpp.records.sources import Source

MAX_PAGES = 2000
_MARGIN = 0.15
"""The share of a page's height, at its top and at its bottom, in which running lines are looked for."""
_EDGE = 0.08
"""The share in which a line that does not repeat may still be a header or a footer."""
_PAGE_NUMBER = re.compile(r"\W*(?:page\W*)?\d+(?:\s*(?:of|/)\s*\d+)?[\s–-]*", re.IGNORECASE)
_NAMES_PAGE = re.compile(r"\bpage \d", re.IGNORECASE)
_MAY_BE_RAISED = re.compile(r"(?:(?<=10)|(?<=[A-Za-z)]))(?:\r\n)?\d{1,2}")
_FIRST_CELL = re.compile(r".{0,40}?(?:clusion|ligibility)(?: criteria)?:?(?= +\S)", re.IGNORECASE)
_POINTS_PER_COLUMN = 5
_NARROWEST_TEXT = 360
_WATERMARK_SIZE = 36


@dataclass(slots=True)
class _Line:
    text: str
    page: int
    left: float
    right: float
    bottom: float
    height: float
    size: float
    bold: bool
    inset: float
    """Its distance from the top or the bottom of the page, as a share of the page's height."""
    bulleted: bool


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


def _lines(page: Any, number: int) -> list[_Line]:
    """PDFium breaks a line after a superscript; such pieces are put together again."""
    text_page = page.get_textpage()
    lines: list[_Line] = []
    for line in _Page(page, text_page, number).lines():
        last = lines[-1] if lines else None
        if last and abs(line.bottom - last.bottom) < 0.7 * last.size and -1 < line.left - last.right < last.size / 2:
            last.text += " " * (line.left - last.right > last.size / 6) + line.text
            last.right, last.bottom = line.right, line.bottom
        else:
            lines.append(line)
    text_page.close()
    page.close()
    return lines


class _Page:
    """The text of a page, and the geometry of the character at each position in it."""

    def __init__(self, page: Any, text_page: Any, number: int) -> None:
        self.text_page, self.number, self.upright = text_page, number, not page.get_rotation()
        _, self.floor, _, self.ceiling = page.get_cropbox()
        self.bullets = _drawn_bullets(page)
        # PDFium counts in UTF-16, so a character beyond it takes two places.
        self.text = re.sub("[\U00010000-\U0010ffff]", "\\g<0>\0", text_page.get_text_range())
        self.text = _MAY_BE_RAISED.sub(self._raised, self.text)

    def lines(self) -> Iterator[_Line]:
        for match in re.finditer(r"\S(?:[^\r\n]*\S)?", self.text):
            start, end = match.span()
            if self._is_stamp(start) or self._is_stamp(end - 1):
                kept = [at for at in range(start, end) if self.text[at].strip() and not self._is_stamp(at)]
                if not kept:
                    continue
                start, end = kept[0], kept[-1] + 1
            cell = _FIRST_CELL.match(self.text, start, end)
            if cell and is_title(cell[0]):  # a row's title, if the next word stands well apart
                rest = end - len(self.text[cell.end() : end].lstrip())
                if self._box(rest)[0] - self._box(cell.end() - 1)[2] > self._size(start):
                    yield self._line(start, cell.end())
                    start = rest
            if self.text[start:end].strip("\0"):
                yield self._line(start, end)

    def _line(self, start: int, end: int) -> _Line:
        (left, low, _, high), (_, bottom, right, _) = self._box(start), self._box(end - 1)
        share = (low - self.floor) / (self.ceiling - self.floor or 1)
        # PDFium writes U+FFFE for a hyphen that ends a line, and joins the two lines.
        text = self.text[start:end].replace("\0", "").translate(SYMBOLS).replace("\ufffe", "-").strip() or "-"
        bulleted = any(0 < left - x < 30 for x in self.bullets.get(round((low + high) / 2), ()))
        size, bold = self._size(start), self._is_bold(start) and self._is_bold(end - 1)
        return _Line(text, self.number, left, right, bottom, high - low, size, bold, min(share, 1 - share), bulleted)

    def _index(self, at: int) -> int:
        return max(raw.FPDFText_GetCharIndexFromTextIndex(self.text_page, at), 0)

    def _box(self, at: int) -> tuple[float, float, float, float]:
        return self.text_page.get_charbox(self._index(at), loose=True)

    def _matrix(self, at: int) -> Any:
        raw.FPDFText_GetMatrix(self.text_page, self._index(at), matrix := raw.FS_MATRIX())
        return matrix

    def _size(self, at: int) -> float:
        matrix = self._matrix(at)
        return round(raw.FPDFText_GetFontSize(self.text_page, self._index(at)) * max(abs(matrix.d), abs(matrix.b)), 1)

    def _is_bold(self, at: int) -> bool:
        raw.FPDFText_GetFontInfo(self.text_page, self._index(at), name := create_string_buffer(128), 128, None)
        return b"bold" in name.value.lower()

    def _is_stamp(self, at: int) -> bool:
        """Watermarks are huge, or run at an angle."""
        matrix = self._matrix(at)
        across, along = abs(matrix.b), abs(matrix.a)
        return (across > along / 5 and (self.upright or along > across / 5)) or self._size(at) > _WATERMARK_SIZE

    def _raised(self, digits: re.Match[str]) -> str:
        before, after = c_double(), c_double()
        for at, y in ((digits.start() - 1, before), (digits.end() - 1, after)):
            raw.FPDFText_GetCharOrigin(self.text_page, self._index(at), c_double(), y)
        return digits[0].translate(RAISED) if 1.5 < after.value - before.value < 8 else digits[0]


def _drawn_bullets(page: Any) -> dict[int, set[int]]:
    """Where there are small dots and squares: for each height, the places across the page."""
    bullets = defaultdict(set)
    for index in range(raw.FPDFPage_CountObjects(page)):
        if raw.FPDFPageObj_GetType(shape := raw.FPDFPage_GetObject(page, index)) == raw.FPDF_PAGEOBJ_PATH:
            raw.FPDFPageObj_GetBounds(shape, *(bounds := [c_float() for _ in range(4)]))
            left, bottom, right, top = (bound.value for bound in bounds)
            if 2 < right - left < 7 and 2 < top - bottom < 7:
                for y in range(round(bottom) - 3, round(top) + 4):
                    bullets[y].add(round(right))
    return bullets


def _without_running(lines: list[_Line]) -> list[_Line]:
    """Drop what stands at one height in the margins of many pages, whatever its digits, and lone page numbers."""

    def mark(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.bottom / 2)

    marginal = (line for line in lines if line.inset < _MARGIN and not is_title(line.text))
    pages = Counter(own for own, _ in {(mark(line), line.page) for line in marginal})
    often = max(2, min(0.3 * lines[-1].page, 5))
    # An outermost row that shares its height with a line of most pages is a header too, though it may name a section.
    bands = {height for (_, height), count in pages.items() if count > max(2, 0.6 * lines[-1].page)}
    kept: list[_Line] = []
    for _, own in groupby(lines, key=lambda line: line.page):
        page = list(own)
        outermost = bands & {pick(mark(line)[1] for line in page) for pick in (min, max)}
        kept += [
            line
            for line in _without_small_print(page)
            if line.inset >= _MARGIN
            or not (pages[mark(line)] >= often or mark(line)[1] in outermost or _PAGE_NUMBER.fullmatch(line.text))
        ]
    return kept


def _without_small_print(page: list[_Line]) -> list[_Line]:
    """Drop lines at a page's very edge that stand apart from the text, and are smaller or name the page."""
    small = 0.92 * median(line.size for line in page)
    odd = [line.inset < _EDGE and (line.size < small or bool(_NAMES_PAGE.search(line.text))) for line in page]
    heights = [line.bottom for line, is_odd in zip(page, odd, strict=True) if not is_odd] or [0]
    low, high = min(heights), max(heights)
    return [
        line
        for line, is_odd in zip(page, odd, strict=True)
        if not is_odd or low - 1.6 * line.height < line.bottom < high + 1.6 * line.height
    ]


def _joined(lines: list[_Line]) -> list[Paragraph]:
    view = "\n".join(line.text for line in lines)
    starts = [0, *(match.end() for match in re.finditer("\n", view))]
    markers = Markers(view, starts)
    rights: dict[int, list[float]] = {}
    for line in lines:
        rights.setdefault(line.page, []).append(line.right)
    # A page of short lines does not show where its margin is, and a wide table would overstate it.
    widest = max(sorted(map(max, rights.values()))[len(rights) // 2] if rights else 0, _NARROWEST_TEXT)
    groups: list[list[_Line]] = []
    for line, start in zip(lines, starts, strict=False):
        marked = line.bulleted or LABEL.match(line.text) or markers.strip(start, start + len(line.text))[0]
        if groups and not marked and _continues(groups[-1], line, widest):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [
        Paragraph(
            " ".join(line.text for line in group),
            round(min(max(group[0].left, 0), 2000) / _POINTS_PER_COLUMN),
            listed=group[0].bulleted,
            bold=all(line.bold for line in group),
            page=group[0].page,
            opens_row=is_title(group[0].text) and any(_beside(group[0], own[0]) for own in groups[at + 1 : at + 3]),
            size=group[0].size,
        )
        for at, group in enumerate(groups)
    ]


def _beside(line: _Line, other: _Line) -> bool:
    return other.page == line.page and other.left > line.right and other.bottom > line.bottom - line.height / 2


def _continues(group: list[_Line], line: _Line, right_margin: float) -> bool:
    """Whether a line with no list marker belongs to the one above: its first word would not have fitted there."""
    above, first = group[-1], line.text.split()[0]
    drop = above.bottom - line.bottom if above.page == line.page else 0
    if is_title(group[0].text) or not -line.height < drop < 2.2 * line.height:
        return False
    full = above.right + (line.right - line.left) / len(line.text) * (len(first) + 3) > right_margin
    hangs = line.left > group[0].left + 2 or (group[0].bulleted and line.left > group[0].left - 2)
    finished = above.text[-1] in ".;:"
    if is_title(line.text) or section_number(line.text):  # unless it is the end of a sentence
        return full and not (finished or line.bold) and (hangs or first.islower() or line.text[-1] == ".")
    if first.islower() and first[0].isalpha():
        return above.text[-1] != ":"
    if (line.bold and not above.bold and not hangs) or line.left < above.left - 50:
        return False
    return full and (hangs or not finished)
