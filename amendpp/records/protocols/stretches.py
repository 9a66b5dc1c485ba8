"""Each title of eligibility criteria in a protocol, with the paragraphs up to the next heading of its rank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from amendpp.criteria.markers import GLYPHS
from amendpp.records.protocols.paragraphs import Paragraph
from amendpp.records.protocols.titles import (
    ASIDE,
    COHORT,
    LABEL,
    looks_like_heading,
    names_another_section,
    section_number,
    title_of,
    without_number,
)

_ITEM_NUMBER = re.compile(r"(\d{1,3})(?:[.)]?(?:\t|$)|[.)]\s|\s(?=[A-Z]))")
_TYPED_MARKER = re.compile(rf"[{GLYPHS}·]|(?:[-–*]|[(\[]?(?:\d[\d.]*|[a-z])[.)\]]|\d+(?:\.\d+){{2,}})\s")
_CONNECTS = re.compile(
    r"(?:or|and|either|notes?|n\.?b|except\w*|for|if|in|only|all|any|additional\w*)\b", re.IGNORECASE
)
_KIND = re.compile(r"(?:medication|drug|treatment|lifestyle)s?:?$", re.IGNORECASE)
_UNRANKED = 99
_LOOK_AHEAD = 4


@dataclass
class Stretch:
    """A title and what stands under it.

    Attributes:
        start: The title's position among the paragraphs.
        title: The paragraph that holds the title.
        name: The title's words.
        section: "inclusion", "exclusion", or "other" for a title that names neither or both.
        above: The headings that it stands under, outermost first.
        body: The paragraphs under it.
        last_number: The number of the last numbered item at the list's top level.
        list_indent: The indent of its first item, if it has any.
        divided: Whether it has sub-headings.
    """

    start: int
    title: Paragraph
    name: str
    section: str | None
    above: tuple[str, ...]
    body: list[Paragraph] = field(default_factory=list)
    last_number: int = 0
    list_indent: int | None = None
    divided: bool = False

    @property
    def end(self) -> int:
        """The position after its last paragraph."""
        return self.start + 1 + len(self.body)

    @property
    def cohort(self) -> str:
        """The nearest heading above it that names a cohort."""
        return next((without_number(text) for text in reversed(self.above) if COHORT.search(text)), "")

    @property
    def asides(self) -> int:
        """How many of the headings above it are those of a synopsis, an appendix or the like."""
        return sum(bool(ASIDE.search(text)) for text in self.above)

    def add(self, paragraph: Paragraph) -> None:
        """Put a paragraph under the title."""
        self.body.append(paragraph)
        self.divided |= is_subheading(paragraph)
        if is_item(paragraph) and self.list_indent is None:
            self.list_indent = paragraph.indent
        if paragraph.indent <= (self.list_indent or 0) + 1:
            self.last_number = item_number(paragraph) or self.last_number


def stretches(paragraphs: list[Paragraph]) -> Iterator[Stretch]:
    """Every stretch, be it in the contents, the synopsis, the section itself or an appendix."""
    current: Stretch | None = None
    outline: list[tuple[int, str]] = []
    for position, paragraph in enumerate(paragraphs):
        text, ahead = paragraph.text, paragraphs[position + 1 : position + 1 + _LOOK_AHEAD]
        heading = title_of(text)
        if heading and current and heading.qualified and _is_next_item(current, paragraph):
            heading = None
        if current and (heading or _ends(current, paragraph, ahead)):
            yield current
            current = None
        if current:
            current.add(paragraph)
            continue
        if depth := rank(paragraph) if heading else _depth(paragraph, ahead):
            outline = [own for own in outline if own[0] < depth]
        if heading:
            name, rest = text[: heading.end].rstrip(": "), text[heading.end :].strip()
            # What follows on the title's line takes the title's place in the count of paragraphs.
            current = Stretch(position - bool(rest), paragraph, name, heading.section, tuple(own for _, own in outline))
            current.body += [Paragraph(rest, page=paragraph.page)] if rest else []
        if depth:
            outline.append((depth, text))
    if current:
        yield current


def rank(paragraph: Paragraph) -> int:
    """A heading's level by its style or its number, or 0. A number in a table's first column refers to a section."""
    return paragraph.level or (0 if paragraph.opens_row else len(section_number(paragraph.text)))


def is_item(paragraph: Paragraph) -> bool:
    """Whether it has a number, a bullet or a label."""
    return bool(paragraph.listed or item_number(paragraph) or _TYPED_MARKER.match(paragraph.text))


def item_number(paragraph: Paragraph) -> int:
    """Its automatic or typed number in a list, or 0."""
    typed = _ITEM_NUMBER.match(paragraph.text) or LABEL.match(paragraph.text)
    return paragraph.number or (int(typed[1]) if typed else 0)


def is_subheading(paragraph: Paragraph) -> bool:
    """Whether it is set off as a heading, and is no item of a list."""
    return bool(paragraph.bold or paragraph.level) and looks_like_heading(paragraph.text) and not is_item(paragraph)


def _is_next_item(stretch: Stretch, paragraph: Paragraph) -> bool:
    """An item such as "7. MRI exclusion criteria" reads like a title."""
    counts_on = stretch.last_number and item_number(paragraph) == stretch.last_number + 1
    return bool(paragraph.listed or counts_on) and not (paragraph.level or paragraph.bold)


def _depth(paragraph: Paragraph, ahead: list[Paragraph]) -> int:
    """Its place in the outline, or 0 if it is no heading. "1. To assess safety" is an item unless it stands out."""
    stands_out = paragraph.bold or paragraph.text.isupper()
    if (own := rank(paragraph)) and (own > 1 or paragraph.level or stands_out):
        return own
    named = stands_out and not paragraph.opens_row and looks_like_heading(paragraph.text)
    return _UNRANKED if named or _opens_cohort(paragraph, ahead) else 0


def _opens_cohort(paragraph: Paragraph, ahead: list[Paragraph]) -> bool:
    if paragraph.listed or not (ahead and looks_like_heading(paragraph.text) and COHORT.match(paragraph.text)):
        return False
    return (title := title_of(ahead[0].text)) is not None and title.section != "exclusion"


def _ends(stretch: Stretch, paragraph: Paragraph, ahead: list[Paragraph]) -> bool:
    """Whether a paragraph is the heading of something else."""
    title, text = stretch.title, paragraph.text
    number, own = section_number(text), section_number(title.text)
    if paragraph.level and looks_like_heading(text):
        if not rank(title) or paragraph.level <= rank(title):
            return bool(stretch.body or rank(title) or names_another_section(text))
        return names_another_section(text) and stretch.section == "other"
    if len(number) == 1 and number[0] == stretch.last_number + 1:  # "6. Pregnancy" may follow section 5
        set_off = paragraph.bold and bool(stretch.body) and not stretch.divided and not stretch.body[-1].bold
        return (text.isupper() and names_another_section(text)) or (set_off and own[:1] == (number[0] - 1,))
    if number and own:
        follows = any(number[: at + 1] == (*own[:at], own[at] + 1) for at in range(len(own)))
        return follows or (names_another_section(text) and len(number) <= len(own) + 1 and stretch.section == "other")
    if _opens_cohort(paragraph, ahead) or _is_next_row(stretch, paragraph):
        return True
    if (paragraph.listed and not paragraph.bold) or paragraph.opens_row or not looks_like_heading(text):
        return False
    return not title.level and _ends_by_looks(stretch, paragraph, ahead)


def _is_next_row(stretch: Stretch, paragraph: Paragraph) -> bool:
    """In a synopsis, the title is the first cell of a row, and the next such cell is another subject."""
    title = stretch.title
    if not (title.opens_row and stretch.body) or stretch.body[0].opens_row:
        return False
    return paragraph.opens_row or bool(title.page and paragraph.indent <= title.indent + 1 < stretch.body[-1].indent)


def _ends_by_looks(stretch: Stretch, paragraph: Paragraph, ahead: list[Paragraph]) -> bool:
    """Tell a heading that has no rank from a sub-heading such as "Medications", after which the list goes on."""
    title, text = stretch.title, paragraph.text
    ahead = list(takewhile(lambda own: not title_of(own.text), ahead))
    resumed = next(filter(None, map(item_number, ahead)), 0) == stretch.last_number + 1
    listing = bool(ahead) and (is_item(ahead[0]) or ahead[0].indent > paragraph.indent + 1)
    if (resumed and stretch.last_number) or (listing and (stretch.divided or not stretch.body or _KIND.match(text))):
        return False
    if names_another_section(text):
        return paragraph.bold or text.isupper() or text.endswith(":") or paragraph.indent <= title.indent
    if rank(title) or not stretch.body or _CONNECTS.match(text) or COHORT.search(text):
        return False
    alike = title.bold and paragraph.bold and paragraph.size >= title.size and text.isupper() >= title.text.isupper()
    if not alike or (is_item(paragraph) and not rank(paragraph)):
        return False
    larger = paragraph.size > stretch.body[-1].size > 0
    if listing and stretch.last_number and not item_number(ahead[0]):  # bullets, where the criteria had numbers
        return True
    return larger or not (listing or (stretch.divided and stretch.list_indent is None))
