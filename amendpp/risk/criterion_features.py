"""What the linear forecaster reads of each criterion: its own terms, and its shape and place in the list."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from amendpp.criteria import Criterion
from amendpp.criteria.leadins import true_depths
from amendpp.risk.features import Words, count

SHAPES = {
    "length": "its length",
    "length squared": "its length",
    "relative length": "its length",
    "commas": "its length",
    "list length": None,
    "inclusion": "its section",
    "no section": "its section",
    "position": "its place in the list",
    "inclusion position": "its place in the list",
    "first": "its place in the list",
    "first inclusion": "its place in the list",
    "last": "its place in the list",
    "nested": "its place in the list",
    "opens a list": "its place in the list",
    "lead-in": "its being a lead-in",
    "number": "the numbers in it",
    "numbers": "the numbers in it",
    "inclusion number": "the numbers in it",
    "time window": "its time window",
    "brackets": "its abbreviations and asides",
    "abbreviations": "its abbreviations and asides",
}
"""Each feature, and the reason that it is given under. The list's length is the same for all, so it is no reason."""

_NUMBER = re.compile(r"(?<![A-Za-z\d.-])\d+")
_TIME_WINDOW = re.compile(r"\d[ -]*(?:hour|day|week|month)")
_ABBREVIATION = re.compile("[A-Z]{2,}")


class CriterionTerms(NamedTuple):
    """A sparse vector for each criterion, laid end to end with its `owners`, and a row of `SHAPES` for each."""

    keys: NDArray[np.int32]
    values: NDArray[np.float32]
    owners: NDArray[np.int64]
    shapes: NDArray[np.float32]


def term_owners(words: Words) -> NDArray[np.int64]:
    """The criterion of each of `words.terms`, or -1 for a pair of words from two criteria."""
    owners = np.repeat(np.arange(len(words.spelled)), [len(own) for own in words.spelled])
    return np.concatenate([owners, np.where(owners[:-1] == owners[1:], owners[1:], -1)])


def criterion_terms(criteria: Sequence[Criterion], words: Words) -> CriterionTerms:
    """The features of a trial's criteria."""
    owners = term_owners(words)
    keys, counts = count((owners << 32 | words.terms)[owners >= 0])
    shapes = np.array(_shapes(criteria, words), dtype=np.float32).reshape(len(criteria), len(SHAPES))
    return CriterionTerms(keys.astype(np.uint32).view(np.int32), counts.astype(np.float32), keys >> 32, shapes)


def _shapes(criteria: Sequence[Criterion], words: Words) -> list[tuple[float, ...]]:
    lengths = [math.log1p(len(own)) - 2.5 for own in words.spelled]
    sizes = Counter(criterion.section for criterion, text in zip(criteria, words.texts, strict=True) if text)
    usual = sum(length for length, text in zip(lengths, words.texts, strict=True) if text) / max(sizes.total(), 1)
    list_length, places = math.log((sizes.total() + 1) / 15), Counter[str]()
    rows: list[tuple[float, ...]] = []
    for criterion, text, length, depth in zip(
        criteria, words.texts, lengths, true_depths(criteria, words.texts), strict=True
    ):
        if not text:
            rows.append(tuple(list_length if name == "list length" else name == "lead-in" for name in SHAPES))
            continue
        section, place = criterion.section, places[criterion.section]
        places[section] += 1
        inclusion, position, numbers = section == "inclusion", place / sizes[section], len(_NUMBER.findall(text))
        rows.append(
            (
                length,
                min(length, 2.5) ** 2 / 2,
                length - usual,
                math.log1p(text.count(",")),
                list_length,
                inclusion,
                section == "other",
                position - 0.5,
                inclusion * (position - 0.5),
                not place,
                inclusion and not place,
                place + 1 == sizes[section],
                depth > 0,
                text[-1] == ":",
                False,
                numbers > 0,
                math.log1p(numbers),
                inclusion and numbers > 0,
                numbers > 0 and _TIME_WINDOW.search(text) is not None,
                "(" in text,
                math.log1p(len(_ABBREVIATION.findall(text))),
            )
        )
    return rows
