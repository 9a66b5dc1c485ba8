"""Criteria: each item of a text, with its section and its place in the list."""

from dataclasses import dataclass

from amendpp.criteria.headings import Section, lead_in_section
from amendpp.criteria.layout import Block
from amendpp.criteria.outline import MAX_CHARACTERS, Entry, outline
from amendpp.errors import InputError

MAX_DEPTH = 50
"""The deepest of 69,000 real records has ten levels."""


@dataclass(slots=True)
class Criterion:
    """One criterion.

    Attributes:
        text: Its words on one line, without list marker, markup or escapes.
        section: "inclusion", "exclusion", or "other" where the text does not say.
        start: Where it begins in the text as it was given.
        end: Where it ends there.
        depth: 0 at the top level, 1 for an item of a sub-list, and so on.
        parent: The index of the criterion that it is nested under, if any.
        heading: The heading above it, as written.
    """

    text: str
    section: Section
    start: int
    end: int
    depth: int = 0
    parent: int | None = None
    heading: str = ""


def parse_criteria(text: str) -> list[Criterion]:
    r"""Split eligibility criteria in any layout into single criteria.

    >>> [(c.text, c.section) for c in parse_criteria("Inclusion:\n* Age \\> 18\nExclusion:\n* Pregnancy")]
    [('Age > 18', 'inclusion'), ('Pregnancy', 'exclusion')]
    """
    return criteria_of(outline(text))


def check_limits(text: str) -> None:
    """Refuse a text that is too long or too deeply nested, without the cost of parsing an ordinary one."""
    # Each level needs a list tag, a wider indent, or a new style of marker, of which there are few.
    if len(text) > MAX_CHARACTERS or text.count("<") > MAX_DEPTH or " " * MAX_DEPTH in text.expandtabs(4):
        parse_criteria(text)


def criteria_of(entries: list[Entry], *, with_headings: bool = False) -> list[Criterion]:
    """The criteria of an outline and, if asked, the headings that say more than the section's name."""
    criteria: list[Criterion] = []
    ancestors: list[tuple[Block, int]] = []
    named = {entry.heading.section for entry in entries if entry.heading}
    # What stands above "Exclusion criteria", in a text with no "Inclusion criteria", is the inclusion criteria.
    section: Section = "inclusion" if "exclusion" in named and "inclusion" not in named else "other"
    lacking = set() if None in named else {"inclusion", "exclusion"} - named
    title = ""
    for index, (text, block, heading) in enumerate(entries):
        if heading:
            section = heading.section or section
            ancestors.clear()
            title = text.strip("#*_=-:[]<> ")
            # A heading with nothing under it would take its words with it.
            if heading.qualified and (with_headings or index + 1 == len(entries) or entries[index + 1].heading):
                criteria.append(Criterion(text, section, block.start, block.end, heading=title))
            continue
        # A sentence stands in for a heading only in a text that lacks that heading. Among the exclusions, "Patients
        # are eligible if:" is an exception to the one above, and opens no section.
        opened = lead_in_section(text) if lacking and not block.style else None
        if opened in lacking and not (title and section == "exclusion"):
            section = opened or section

        _close_lists(ancestors, block)
        if len(ancestors) > MAX_DEPTH:
            raise InputError(f"the criteria are nested more than {MAX_DEPTH} levels deep")
        parent = ancestors[-1][1] if ancestors else None
        criteria.append(Criterion(text, section, block.start, block.end, len(ancestors), parent, title))
        if block.style or text[-1] == ":":
            ancestors.append((block, len(criteria) - 1))
    return criteria


def _close_lists(ancestors: list[tuple[Block, int]], block: Block) -> None:
    """Drop the open items that `block` is not nested under.

    Indents within one column are level, since "9." and "10." are often right-aligned. Among level items, a new style
    of marker opens a sub-list, and a style that is already open returns to its list.
    """
    while ancestors and ancestors[-1][0].indent > block.indent + 1:
        ancestors.pop()
    for position in range(len(ancestors) - 1, -1, -1):
        above = ancestors[position][0]
        if above.indent < block.indent - 1:
            break
        if above.style == block.style or not block.style:
            del ancestors[position:]
            if block.style:
                break
