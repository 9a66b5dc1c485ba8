"""Strict and relaxed precision, recall and F1 of predicted spans."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from amendpp.entities.spans import Span

OVERALL = "Overall"


class Score(NamedTuple):
    """Micro-averaged figures, and the number of true spans."""

    precision: float
    recall: float
    f1: float
    support: int


Scores = dict[str, dict[str, Score]]
"""By "strict" or "relaxed", then by type or `OVERALL`."""


def score_spans(truths: Iterable[Iterable[Span]], predictions: Iterable[Iterable[Span]]) -> Scores:
    """Score the spans of each document. Strict needs the same type and ends; relaxed, the same type and an overlap."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for truth, predicted in zip(truths, predictions, strict=True):
        true, found = ({Span(*span[:3]) for span in spans} for spans in (truth, predicted))
        for side, own, others in (("true", true, found), ("found", found, true)):
            for span in own:
                exact = span in others
                near = exact or any(span.type == other.type and span.overlaps(other) for other in others)
                counts[span.type].update({side: 1, f"strict {side}": exact, f"relaxed {side}": near})
    totals = {OVERALL: sum(counts.values(), Counter[str]())} | dict(sorted(counts.items()))
    return {mode: {name: _score(own, mode) for name, own in totals.items()} for mode in ("strict", "relaxed")}


def _score(counts: Counter[str], mode: str) -> Score:
    precision, recall = (counts[f"{mode} {side}"] / max(counts[side], 1) for side in ("found", "true"))
    return Score(precision, recall, 2 * precision * recall / ((precision + recall) or 1), counts["true"])
