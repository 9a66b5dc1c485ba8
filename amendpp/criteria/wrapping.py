"""Hard wrapping: join the lines that are one item, and keep apart those that are not."""

import re
from functools import cached_property
from itertools import pairwise

from amendpp.criteria.headings import match_heading
from amendpp.criteria.layout import REGISTRY_MARGIN, Block
from amendpp.criteria.markers import Markers

_WORD = re.compile(r"\S*")
_DANGLING = re.compile(r"(?:\b(?:of|or|and|the|to|with|in|for|an?|by|at|as|than|from|within|grade|type)|[<>=≤≥,])\Z")
_WRAP_WIDTHS = range(38, 133)
# The registry's XML wraps at 99, counting "&gt;" as four characters.
_REGISTRY_WIDTH, _REGISTRY_REACH = 110, 85


def unwrap(view: str, lines: list[Block], markers: Markers) -> list[Block]:
    """Join wrapped lines into blocks. Each block starts after its list marker."""
    wrapping = _Wrapping(view, lines)
    blocks: list[Block] = []
    text_column = 0
    for index, line in enumerate(lines):
        style, start = markers.strip(line.start, line.end)
        opens = "" if start == line.end and style[-1] in ".)" else style  # a number alone may end the sentence above
        if not line.after_blank and wrapping.continues(blocks[-1], text_column, lines[index - 1], line, opens):
            blocks[-1].end = line.end
        else:
            blocks.append(Block(start, line.end, line.indent, style=style))
            text_column = line.indent + start - line.start
    return blocks


class _Wrapping:
    """What a text's line lengths say about how it was wrapped."""

    def __init__(self, view: str, lines: list[Block]) -> None:
        self.view = view
        self.lines = lines
        self.width = max((line.indent + line.end - line.start for line in lines), default=0)
        margin = min((line.indent for line in lines), default=0)
        self.registry = margin >= REGISTRY_MARGIN and self.width <= _REGISTRY_WIDTH
        self.spaced = sum(line.after_blank for line in lines) > 4

    def continues(self, block: Block, text_column: int, above: Block, line: Block, style: str) -> bool:
        """Whether `line`, which follows `above` with no blank line between, is more of `block`."""
        if style and style == block.style and line.indent <= block.indent:
            return False
        reach = self._reach(above, line)
        aligned = abs(line.indent - text_column) <= 1
        if self.registry and aligned and reach > _REGISTRY_REACH:
            return True
        full = reach > self.width and self.width in _WRAP_WIDTHS
        mid_sentence = self.view[line.start].islower()
        if style:  # the "1." of "ECOG 0 or 1." may have been wrapped onto this line
            return full and style != block.style and bool(block.style) and self._dangles(above) and self._wraps
        if block.style and line.indent > block.indent:  # a hanging indent
            return full or (mid_sentence and self.view[above.end - 1] != ":")
        if not full or (not mid_sentence and match_heading(self.view, line.start, line.end, listed=False)):
            return False
        if self.view[above.end - 1] in ".:;" and not mid_sentence:
            return self._wraps and (self.spaced or bool(block.style))
        return bool(block.style) or self._wraps

    @cached_property
    def _wraps(self) -> bool:
        """In wrapped text a lower-case line follows a full one. In a plain list it follows a line of any length."""
        lower = [pair for pair in pairwise(self.lines) if not pair[1].after_blank and self._opens_with_word(pair[1])]
        full = [above for above, line in lower if self._reach(above, line) > self.width]
        return self.registry or (len(full) >= 0.8 * len(lower) and (len(full) > 1 or any(map(self._dangles, full))))

    def _dangles(self, line: Block) -> bool:
        return _DANGLING.search(self.view, max(line.start, line.end - 8), line.end) is not None

    def _opens_with_word(self, line: Block) -> bool:
        opening = self.view[line.start : line.start + 2]
        return opening.isalpha() and opening.islower()

    def _reach(self, above: Block, line: Block) -> int:
        """The column that `above` would have reached with the first word of `line` on it."""
        word = _WORD.match(self.view, line.start, line.end)
        return above.indent + above.end - above.start + 1 + (len(word[0]) if word else 0)
