"""Find the eligibility criteria among a protocol's paragraphs.

A protocol names them several times: in its contents, its synopsis, its list of amendments and the section itself. Each
title opens a stretch that runs to the next heading of its rank. The fullest run of stretches is the section.
"""

import re
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from amendpp.records.protocols.paragraphs import Paragraph
from amendpp.records.protocols.stretches import Stretch, is_item, is_subheading, item_number, rank, stretches
from amendpp.records.protocols.titles import COHORT, LABEL, looks_like_heading, section_number, without_number

_MAX_GAP = 4
"""Stretches with no more paragraphs than this between them are one section."""
_KINDS = {"inclusion", "exclusion"}
_CONDITION = re.compile(r"\b(?:for|if|only|with|who|must)\b|\d|:$", re.IGNORECASE)
_BARE_LABEL = re.compile(r"\(?(?:[A-Z]{0,3}[ -]?\d{1,3}|[a-z])[.)]?|[•-]")
_COLUMN_TITLE = re.compile(r"(?:no\.?|#|number|criteri(?:on|a)|description|yes|n/?a|[☐☒□ ]+)", re.IGNORECASE)
_PAGE_ENTRY = re.compile(r"[\s.]\d{1,3}$")


class Section(NamedTuple):
    """Criteria as a list in plain text, and the headings and pages that they were taken from."""

    text: str
    place: str


def find_section(paragraphs: list[Paragraph]) -> Section | None:
    """The fullest eligibility section, with those of any other cohorts."""
    runs = sorted(_runs(paragraphs), key=_fullness, reverse=True)
    if not runs or not any(stretch.body for stretch in runs[0]):
        return None
    chosen = sorted(_with_the_rest(*runs), key=lambda stretch: stretch.start)
    if any(stretch.section == "inclusion" and stretch.body for stretch in chosen):
        # Prose between "Eligibility" and "Inclusion criteria" introduces the section.
        chosen = [own for own in chosen if own.section != "other" or own.list_indent is not None]
    several = len({own.above for own in chosen if own.section == "inclusion"}) > 1
    lines = (line for own in chosen for line in _lines(own, own.cohort or (_parent(own) if several else "")))
    return Section("\n\n".join(lines), _place(chosen))


def _runs(paragraphs: list[Paragraph]) -> Iterator[list[Stretch]]:
    """Stretches that are near each other and do not start over, as the section does straight after a synopsis."""
    run: list[Stretch] = []
    seen: set[tuple[str | None, str]] = set()
    for stretch in stretches(paragraphs):
        if run:
            last, repeats = run[-1], _subject(stretch) in seen
            promoted = rank(stretch.title) and not rank(run[0].title) and (repeats or last.section == "exclusion")
            if promoted or stretch.asides != last.asides or stretch.start - last.end > (0 if repeats else _MAX_GAP):
                yield _named(run)
                run, seen = [], set()
        run.append(stretch)
        if stretch.body:
            seen.add(_subject(stretch))
    if run:
        yield _named(run)


def _named(run: list[Stretch]) -> list[Stretch]:
    """With exclusion criteria under a title of their own, "Eligibility criteria" are those for inclusion."""
    if {stretch.section for stretch in run if stretch.body} == {"other", "exclusion"} and run[0].section == "other":
        run[0].section = "inclusion"
    return run


def _with_the_rest(best: list[Stretch], *others: list[Stretch]) -> Iterator[Stretch]:
    """Add what stands further off: a kind of criteria that is missing, and the criteria of other groups."""
    yield from best
    model = next((own for own in best if own.section in _KINDS), best[0])
    known, texts = {_subject(own) for own in best}, {_text(own) for own in best}
    for run in others:
        whole, repeated = _fullness(run)[0] > len(_KINDS), all(_text(own) in texts for own in run)
        for own in run:
            if own.section not in _KINDS or not _size(own):
                continue
            peer = own.asides <= model.asides and rank(own.title) == rank(model.title)
            ranked = rank(own.title) and own.title.bold == model.title.bold
            if _subject(own) not in known:
                wanted = peer or (ranked and (_subject(own)[1] or own.asides <= model.asides))
            else:
                wanted = peer and ranked and whole and not repeated and _parent(own) not in ("", _parent(model))
            if wanted:
                yield own
                known.add(_subject(own))


def _subject(stretch: Stretch) -> tuple[str | None, str]:
    named = COHORT.search(f"{stretch.name} {stretch.cohort}")
    return stretch.section, named[0].lower() if named else ""


def _parent(stretch: Stretch) -> str:
    return without_number(stretch.above[-1]) if stretch.above else ""


def _text(stretch: Stretch) -> str:
    return "\n".join(paragraph.text for paragraph in stretch.body)


def _fullness(run: list[Stretch]) -> tuple[int, int, int, int]:
    """Both kinds of criteria count most, then a place in the main text, then titles set as headings, then length."""
    filled = [stretch for stretch in run if _size(stretch)]
    kinds = len({stretch.section for stretch in filled} & _KINDS)
    if any(own.section == "other" and rank(own.title) and sum(map(is_item, own.body)) > 2 for own in filled):
        kinds = len(_KINDS)  # one list for both
    ranked = [own.title for own in filled if rank(own.title)]
    prominence = bool(ranked) + any(title.bold or title.level for title in ranked)
    return kinds + bool(filled), -run[0].asides, prominence, sum(map(_size, filled))


def _size(stretch: Stretch) -> int:
    return sum(len(own.text) for own in stretch.body if not _is_page_entry(own))


def _is_page_entry(paragraph: Paragraph) -> bool:
    return bool(section_number(paragraph.text) and _PAGE_ENTRY.search(paragraph.text))


def _lines(stretch: Stretch, cohort: str) -> Iterator[str]:
    name = without_number(stretch.name)
    if stretch.section == "inclusion" and "clusion" not in name.lower():
        name = "Inclusion criteria"
    yield _title_line(name, cohort if stretch.section and not COHORT.search(name) else "")
    margin = min((paragraph.indent for paragraph in stretch.body), default=0)
    labelled, count = False, 0
    for paragraph, following in zip_longest(stretch.body, stretch.body[1:]):
        text, label = paragraph.text, LABEL.match(paragraph.text)
        if _BARE_LABEL.fullmatch(text):  # a number in a table cell of its own
            labelled = True
        elif following and _names_cohort(paragraph) and not labelled:
            yield _title_line(name, without_number(text))
        elif not _COLUMN_TITLE.fullmatch(text) and (labelled or not _is_category(paragraph, following, count)):
            bullet = "- " * bool(labelled or paragraph.listed or label)
            yield " " * (paragraph.indent - margin) + bullet + text[label.end() if label else 0 :]
            labelled = False
        count = max(count, item_number(paragraph))


def _title_line(name: str, cohort: str) -> str:
    words = " ".join(re.sub(r"[:()]", " ", cohort).split())[:80]
    return f"{name} ({words}):" if words and "(" not in name else f"{name} {words}".strip() + ":"


def _names_cohort(paragraph: Paragraph) -> bool:
    """Whether it is a sub-heading such as "5.1.1 Cohort A"."""
    words = without_number(paragraph.text)
    set_off = paragraph.level or (paragraph.bold and (not paragraph.listed or COHORT.fullmatch(words)))
    return bool(set_off and looks_like_heading(words) and COHORT.match(words))


def _is_category(paragraph: Paragraph, following: Paragraph | None, count: int) -> bool:
    """Whether it is a sub-heading such as "Medical conditions", which only sorts the items of a numbered list."""
    sorts = following is not None and item_number(following) > count and is_subheading(paragraph)
    return sorts and not _CONDITION.search(paragraph.text)


def _place(chosen: list[Stretch]) -> str:
    names = ", ".join(f'"{" ".join(stretch.name.split())}"' for stretch in chosen if stretch.body)
    pages = sorted({own.page for stretch in chosen for own in (stretch.title, *stretch.body) if own.page})
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), key=lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{names}, on page{'s' * (len(pages) > 1)} {listed}" if pages else names
