"""Typed spans of text, and the two ways to make them flat: by length, and as BIO tags."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar


class Span(NamedTuple):
    """An entity. One that was marked in several `fragments` reaches from its first character to its last."""

    start: int
    end: int
    type: str
    fragments: int = 1

    def overlaps(self, other: "Span") -> bool:
        """Whether the two share a character."""
        return self.start < other.end and other.start < self.end


Extent = TypeVar("Extent", bound=Sequence)


def without_overlaps(ranked: Iterable[Extent]) -> tuple[list[Extent], list[Extent]]:
    """Part (start, end, ...) tuples into those that overlap none kept before them, and the others. Both are sorted."""
    taken: set[int] = set()
    kept: list[Extent] = []
    dropped: list[Extent] = []
    for span in ranked:
        places = range(span[0], span[1])
        if taken.isdisjoint(places):
            taken.update(places)
            kept.append(span)
        else:
            dropped.append(span)
    return sorted(kept, key=tuple), sorted(dropped, key=tuple)


def flatten(spans: Iterable[Span]) -> tuple[list[Span], list[Span]]:
    """The paper's flattening: the spans that are kept, and those dropped for overlapping a longer one."""
    return without_overlaps(sorted(spans, key=lambda span: (span.start - span.end, span)))


def spans_of_tags(tags: Sequence[str]) -> list[Span]:
    """The runs of BIO, IOB1, BIOES or BILOU tags, as spans of their positions. A stray I- opens one, as in CoNLL."""
    spans: list[Span] = []
    continues = False
    for at, tag in enumerate(tags):
        mark, kind = tag[0].upper(), tag[2:]
        if mark in "IEL" and continues and spans[-1].type == kind:
            spans[-1] = spans[-1]._replace(end=at + 1)
        elif mark != "O":
            spans.append(Span(at, at + 1, kind))
        continues = mark in "BI"
    return spans
