"""The outline of a text: its headings and items in order, without list markers."""

from collections.abc import Iterator
from typing import NamedTuple

from amendpp.criteria.headings import FLATTENED, INLINE, Heading, match_heading, may_hold_heading
from amendpp.criteria.layout import Block, find_lines, trim
from amendpp.criteria.markers import Markers
from amendpp.criteria.runons import GLYPH, split_at_glyphs, split_flattened
from amendpp.criteria.text import clean
from amendpp.criteria.wrapping import unwrap
from amendpp.errors import InputError

MAX_CHARACTERS = 500_000
"""The longest of 69,000 real records has 21,459."""


class Entry(NamedTuple):
    """An item, or a heading if `heading` is set."""

    text: str
    block: Block
    heading: Heading | None = None


def outline(text: str) -> list[Entry]:
    """Cut `text` into entries. Only list markers, markup and spaces fall between them."""
    if not isinstance(text, str):
        raise InputError(f"criteria must be text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the criteria have {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    view, lines, may_wrap = find_lines(text)
    markers = Markers(view, [line.start for line in lines])
    flattened = len(lines) == 1 and may_wrap
    if flattened:
        blocks = lines
    elif may_wrap:
        blocks = unwrap(view, lines, markers)
    else:
        blocks = [_without_marker(line, markers) for line in lines]

    entries: list[Entry] = []
    for block in blocks:
        words = clean(view[block.start : block.end])
        if not (flattened or may_hold_heading(words) or (not words.isascii() and GLYPH.search(words))):
            if words:
                entries.append(Entry(words, block))
            continue
        for part, heading in _split_at_headings(view, block, markers, flattened):
            split = split_flattened if flattened or part.start != block.start else split_at_glyphs
            items = [part] if heading else [_without_marker(item, markers) for item in split(view, part)]
            entries += [Entry(words, item, heading) for item in items if (words := clean(view[item.start : item.end]))]
    return entries


def _without_marker(block: Block, markers: Markers) -> Block:
    style, start = markers.strip(block.start, block.end)
    return Block(start, block.end, block.indent, style=block.style + style)


def _split_at_headings(
    view: str, block: Block, markers: Markers, flattened: bool
) -> Iterator[tuple[Block, Heading | None]]:
    """Part a block into the headings that open or interrupt it, and the text between them."""
    start, end, style = block.start, block.end, block.style
    while start < end:
        opening = markers.strip(start, end)[1] if flattened else start
        title = FLATTENED.match(view, opening, end) if flattened else None
        # Further in, the words before "Exclusion criteria:" are the last item's, and no part of the heading.
        may_open = title or opening == block.start or INLINE.match(view, opening, end)
        heading = match_heading(view, opening, end, listed=bool(style)) if may_open else None
        if title and not heading:  # with no colon and no line break, only the title itself says where it ends
            heading = match_heading(view, opening, title.end(), listed=False)
        if heading:
            yield Block(opening, heading.end, block.indent), heading
            start, style = trim(view, heading.end, end)[0], ""
            continue
        following = (FLATTENED if flattened else INLINE).search(view, title.end() if title else opening + 1, end)
        stop = following.start() if following else end
        yield Block(*trim(view, start, stop), block.indent, style=style), None
        start, style = stop, ""
