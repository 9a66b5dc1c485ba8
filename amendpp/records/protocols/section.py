"""Find the eligibility criteria among a protocol's paragraphs.

A protocol names them several times: in its contents, its synopsis, its list of amendments and the section itself. Each
title opens a stretch that runs to the next heading of its rank. The fullest run of stretches is the section.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from amendpp.records.protocols.paragraphs import Paragraph
from amendpp.records.protocols.titles import (
    COHORT,
    looks_like_heading,
    names_another_section,
    section_number,
    title_of,
    without_number,
)

_MAX_GAP = 4
"""Stretches with no more paragraphs than this between them are one section."""
_ITEM_NUMBER = re.compile(r"(\d{1,3})[.)]?(?:\s|$)")
_BARE_LABEL = re.compile(r"\(?(?:[A-Z]{0,3}[ -]?\d{1,3}|[a-z])[.)]?|[•-]")
_COLUMN_TITLE = re.compile(r"(?:no\.?|#|number|criteri(?:on|a)|description|yes|n/?a|[☐☒□ ]+)", re.IGNORECASE)
_PAGE_ENTRY = re.compile(r"[\s.]\d{1,3}$")


class Section(NamedTuple):
    """Criteria as a list in plain text, and the headings and pages that they were taken from."""

    text: str
    place: str


@dataclass
class _Stretch:
    start: int
    title: Paragraph
    name: str
    section: str | None
    cohort: str
    body: list[Paragraph] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.start + 1 + len(self.body)


def find_section(paragraphs: list[Paragraph]) -> Section | None:
    """The fullest eligibility section, with those of any other cohorts."""
    runs: list[list[_Stretch]] = []
    for stretch in _stretches(paragraphs):
        if runs and _extends(runs[-1], stretch):
            runs[-1].append(stretch)
        else:
            runs.append([stretch])
    best = max(runs, key=_fullness, default=[])
    if not any(stretch.body for stretch in best):
        return None
    chosen = list(best)
    for run in sorted(runs, key=_fullness, reverse=True):
        known = {_subject(stretch) for stretch in chosen}
        chosen += [own for own in run if own.body and _is_ranked(own.title) and _is_new(own, known)]
    chosen.sort(key=lambda stretch: stretch.start)
    return Section("\n\n".join(line for stretch in chosen for line in _lines(stretch)), _place(chosen))


def _stretches(paragraphs: list[Paragraph]) -> Iterator[_Stretch]:
    current, cohort = None, Paragraph("")
    for position, paragraph in enumerate(paragraphs):
        text = paragraph.text
        if (heading := title_of(text)) and not _is_item(paragraph, current, heading.qualified):
            name, rest = text[: heading.end].rstrip(": "), text[heading.end :].strip()
            if current:
                yield current
            if _outranks(paragraph, cohort):
                cohort = Paragraph("")
            # What follows on the title's line takes the title's place in the count of paragraphs.
            current = _Stretch(position - bool(rest), paragraph, name, heading.section, without_number(cohort.text))
            current.body += [Paragraph(rest, page=paragraph.page)] if rest else []
            continue
        if current and _ends(current, paragraph):
            yield current
            current = None
        if current:
            current.body.append(paragraph)
        elif _is_ranked(paragraph):
            cohort = paragraph if COHORT.search(text) else Paragraph("") if _outranks(paragraph, cohort) else cohort
    if current:
        yield current


def _is_item(paragraph: Paragraph, current: _Stretch | None, qualified: bool) -> bool:
    return bool(current and qualified and paragraph.listed and not paragraph.level and not paragraph.bold)


def _is_ranked(paragraph: Paragraph) -> bool:
    return bool(paragraph.level or section_number(paragraph.text))


def _outranks(paragraph: Paragraph, other: Paragraph) -> bool:
    """Whether a heading is of the other's rank or above."""
    ranks = [own.level or len(section_number(own.text)) for own in (paragraph, other)]
    return 0 < ranks[0] <= ranks[1]


def _ends(stretch: _Stretch, paragraph: Paragraph) -> bool:
    """Whether a paragraph is the heading of something else."""
    title, text = stretch.title, paragraph.text
    known = names_another_section(text)
    if paragraph.level and looks_like_heading(text):
        return known or not title.level or paragraph.level <= title.level
    number, own = section_number(text), section_number(title.text)
    if len(number) == 1 and number[0] == _last_item_number(stretch) + 1:  # "6. Pregnancy" may follow section 5
        return text.isupper() and known
    if number and own:
        follows = any(number[: at + 1] == (*own[:at], own[at] + 1) for at in range(len(own)))
        return follows or (known and len(number) <= len(own) + 1 and stretch.section == "other")
    if paragraph.listed and not paragraph.bold:
        return False
    stands_out = paragraph.bold or text.isupper() or text.endswith(":") or paragraph.indent <= title.indent
    # In a synopsis, the title is the first cell of a row, and the next such cell is another subject.
    next_row = title.opens_row and paragraph.opens_row and bool(stretch.body) and not stretch.body[0].opens_row
    return next_row or (known and stands_out and not paragraph.opens_row and not title.level)


def _last_item_number(stretch: _Stretch) -> int:
    numbers = (_ITEM_NUMBER.match(paragraph.text) for paragraph in reversed(stretch.body))
    return next((int(match[1]) for match in numbers if match), 0)


def _extends(run: list[_Stretch], stretch: _Stretch) -> bool:
    """The next title is near, and does not start over, as the section does straight after a synopsis."""
    repeats = any(own.body and _subject(own) == _subject(stretch) for own in run)
    starts_over = _is_ranked(stretch.title) and not any(_is_ranked(own.title) for own in run)
    return stretch.start - run[-1].end <= _MAX_GAP and not (repeats and (starts_over or stretch.start > run[-1].end))


def _subject(stretch: _Stretch) -> tuple[str | None, str]:
    named = COHORT.search(f"{stretch.name} {stretch.cohort}")
    return stretch.section, named[0].lower() if named else ""


def _is_new(stretch: _Stretch, known: set[tuple[str | None, str]]) -> bool:
    return _subject(stretch) not in known and stretch.section in ("inclusion", "exclusion")


def _fullness(run: list[_Stretch]) -> tuple[int, bool, int]:
    """Both kinds of criteria count most, then numbered or styled titles, then length. Page references do not count."""
    sizes = [sum(len(own.text) for own in stretch.body if not _is_page_entry(own)) for stretch in run]
    filled = [stretch for stretch, size in zip(run, sizes, strict=True) if size]
    kinds = {stretch.section for stretch in filled} & {"inclusion", "exclusion"}
    return len(kinds), any(_is_ranked(stretch.title) for stretch in filled), sum(sizes)


def _is_page_entry(paragraph: Paragraph) -> bool:
    return bool(section_number(paragraph.text) and _PAGE_ENTRY.search(paragraph.text))


def _lines(stretch: _Stretch) -> Iterator[str]:
    name = without_number(stretch.name)
    yield (
        f"{name} ({stretch.cohort[:80].strip(':')}):"
        if stretch.cohort and stretch.section and not COHORT.search(name)
        else f"{name}:"
    )
    margin = min((paragraph.indent for paragraph in stretch.body), default=0)
    labelled = False
    for paragraph in stretch.body:
        if _BARE_LABEL.fullmatch(paragraph.text):  # a number in a table cell of its own
            labelled = True
        elif not _COLUMN_TITLE.fullmatch(paragraph.text):
            yield " " * (paragraph.indent - margin) + "- " * (labelled or paragraph.listed) + paragraph.text
            labelled = False


def _place(stretches: list[_Stretch]) -> str:
    names = ", ".join(f'"{" ".join(stretch.name.split())}"' for stretch in stretches if stretch.body)
    pages = sorted({own.page for stretch in stretches for own in (stretch.title, *stretch.body) if own.page})
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), key=lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{names}, on page{'s' * (len(pages) > 1)} {listed}" if pages else names
