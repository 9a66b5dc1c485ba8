"""Criteria as a reader sees them, with the way back from each character to the text as it was given."""

from collections.abc import Sequence
from typing import NamedTuple

from amendpp.criteria.layout import find_lines
from amendpp.criteria.outline import outline
from amendpp.criteria.parser import criteria_of
from amendpp.criteria.text import pieces


class Passage(NamedTuple):
    """A criterion's clean text. Character `i` was written from `starts[i]` to `ends[i]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def at(cls, start: int, text: str) -> "Passage":
        """A text that stands at `start` just as it reads."""
        return cls(text, range(start, start + len(text)), range(start + 1, start + len(text) + 1))


def passages(text: str) -> list[Passage]:
    """The criteria of `text`, and the headings that say more than their section's name."""
    found, view = [], None
    for criterion in criteria_of(outline(text), with_headings=True):
        start, end = criterion.start, criterion.end
        if criterion.text == text[start:end]:
            found.append(Passage.at(start, criterion.text))
        else:
            view = view or find_lines(text).view
            found.append(_cleaned(view, start, end))
    return found


def _cleaned(view: str, start: int, end: int) -> Passage:
    seen: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for shown, left, right in pieces(view, start, end):
        if shown == " " and (not seen or seen[-1] == " "):
            continue
        seen += shown
        as_written = len(shown) == right - left
        starts += range(left, right) if as_written else [left] * len(shown)
        ends += range(left + 1, right + 1) if as_written else [right] * len(shown)
    return Passage("".join(seen).rstrip(), starts, ends)
