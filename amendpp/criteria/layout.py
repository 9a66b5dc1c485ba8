"""Layouts: find the lines of a text, whatever separates them.

Each layout yields a *view*, a string as long as the text with its separators and markup blanked out. An offset into
the view is an offset into the text.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from amendpp.criteria.markers import GLYPHS
from amendpp.criteria.text import FILLER


@dataclass(slots=True)
class Block:
    """A line, or a run of lines that belong together. `style` is that of its list marker, or "" if it has none."""

    start: int
    end: int
    indent: int
    after_blank: bool = True
    style: str = ""


class Layout(NamedTuple):
    """The view of a text and its lines. `may_wrap` is false where the markup already says where an item ends."""

    view: str
    lines: list[Block]
    may_wrap: bool


REGISTRY_MARGIN = 7
"""The registry's XML indents every line by more than this, and by this much once AACT has swallowed a space."""

_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[\w-]+))*\s*/?>"""
_BLOCK_TAG = re.compile(rf"<(/?)(p|ul|ol|li|br|div|h[1-6]|table|tbody|tr|td|th|html|body){_ATTRIBUTES}", re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:b|i|u|a|em|strong|span|sub|sup|font){_ATTRIBUTES}|<!-- -->", re.IGNORECASE)
_IS_HTML = re.compile(r"</(?:p|li|ul|ol|div)>|<li>|<br\s?/?>", re.IGNORECASE)
_SPACING_ENTITY = re.compile(r"&(?:(nbsp|#160|#xa0)|bull|#8226|#x2022);", re.IGNORECASE)

# A tilde also means "about" ("(~5 mg)") and "to" ("18~65 years"), and is escaped in the registry's markdown.
_TILDE = re.compile(
    r"(?<![\\(\s\d])~(?!(?<=[IV]~)I[IV])|(?<=\d)~(?!\s?\d)|(?<=[\s(])~(?!\s?\d)|(?<!\\)~(?=\s*\d+\\?[.)]\s)|^~"
)
_IS_TILDED = re.compile(rf":~|~\s*(?:[-*{GLYPHS}]\s|\d+[.)]\s+[A-Z]|[A-Z][A-Za-z])")
_INDENT_RUN = re.compile(r"(?<=\S) (?= {6})")


def find_lines(text: str) -> Layout:
    """Tell the layout of `text` and cut it into lines, without their surrounding spaces."""
    if "<" in text:
        if _IS_HTML.search(text):
            return _html_lines(text)
        text = text.replace("<!-- -->", " " * 8)  # the registry's markdown separates two lists with this
    view, swallowed = text, 0
    if len(text.strip().splitlines()) == 1:
        # AACT writes "~" for a line break and one following space. Other exports write "|", or keep the indent.
        if _IS_TILDED.search(view):
            view, swallowed = _TILDE.subn("\n", view)
        else:
            view = _INDENT_RUN.sub("\n", view.replace("|", "\n") if "||" in view else view)

    lines: list[Block] = []
    position, after_blank = 0, True
    for line in view.replace("\ufeff", " ").replace(FILLER, " ").splitlines(keepends=True):
        if words := line.strip():
            offset = line.index(words[0])
            indent = len(line[:offset].expandtabs(4)) if "\t" in line else offset
            start = position + offset
            lines.append(Block(start, start + len(words), indent + 1 if indent and swallowed else indent, after_blank))
        position, after_blank = position + len(line), not words
    if len(lines) > 1 and not lines[0].indent and (margin := min(line.indent for line in lines[1:])) >= REGISTRY_MARGIN:
        lines[0].indent = min(margin, REGISTRY_MARGIN + 1)  # the text was stripped, and its first line lost the margin
    return Layout(view, lines, may_wrap=True)


def _html_lines(text: str) -> Layout:
    view = _INLINE_TAG.sub(lambda tag: FILLER * len(tag[0]), text)
    view = _SPACING_ENTITY.sub(lambda entity: (" " if entity[1] else "•").ljust(len(entity[0]), FILLER), view)
    lines = []
    depth, position, opens_item = 0, 0, False
    for tag in [*_BLOCK_TAG.finditer(view), None]:
        start, end = trim(view, position, tag.start() if tag else len(view))
        if start < end:
            # Indent as markdown would: a list item by its depth, and its further paragraphs under its text.
            indent = max(0, 4 * depth - (4 if opens_item else 2))
            lines.append(Block(start, end, indent, style="-" if opens_item else ""))
            opens_item = False
        if tag:
            position, name = tag.end(), tag[2].lower()
            if name in ("ul", "ol"):
                depth = max(0, depth + (-1 if tag[1] else 1))
            elif name == "li":
                opens_item = not tag[1]
    return Layout(view, lines, may_wrap=False)


def trim(view: str, start: int, end: int) -> tuple[int, int]:
    """Narrow a span past the spaces and blanked markup at its ends."""
    while start < end and (view[start].isspace() or view[start] == FILLER):
        start += 1
    while start < end and (view[end - 1].isspace() or view[end - 1] == FILLER):
        end -= 1
    return start, end
