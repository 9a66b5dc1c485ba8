"""When two texts are the same."""

import re

from amendpp.criteria.markers import GLYPHS
from amendpp.criteria.outline import Entry, outline
from amendpp.criteria.text import fold

# A dash or star that stands alone may be a bullet that flattening left behind. Attached ("HER2-") it is a sign.
_LOOSE_BULLET = re.compile(rf"(?<!\S)[-*·](?!\S)|(?<!\S)-(?=[a-z])|[{GLYPHS}]")
_HEADING_MARKS = re.compile(r"[#*_=:]")


def same_text(first: str, second: str) -> bool:
    """Whether two texts differ only in layout: spaces, line breaks, list markers, markup, escapes or letter case."""
    return (
        first == second
        or first.split() == second.split()
        or same_outlined(first, second, outline(first), outline(second))
    )


def same_outlined(first: str, second: str, first_outline: list[Entry], second_outline: list[Entry]) -> bool:
    """`same_text`, for a caller that has the outlines already."""
    if _letters(first_outline) == _letters(second_outline) and wording(first_outline) == wording(second_outline):
        return True
    return first.count("e") == second.count("e") and first.split() == second.split()


def _letters(entries: list[Entry]) -> int:
    """A count that is equal for the same text, and far quicker than its `wording`."""
    return "".join([entry.text for entry in entries]).lower().count("e")


def wording(entries: list[Entry]) -> str:
    """What is left of an outline without its layout. Texts are the same if this is equal."""
    text = " ".join(_HEADING_MARKS.sub(" ", entry.text) if entry.heading else entry.text for entry in entries)
    return " ".join(_LOOSE_BULLET.sub("", fold(text)).replace(":", " ").split())
