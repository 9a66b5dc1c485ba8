"""What the linear forecaster reads: hashed terms of the criteria and of the first-version metadata.

The terms ignore where one criterion ends and the next begins, so that a text scores alike in every layout. Stored
weights depend on every detail here: a change needs a new checkpoint format version and a migration.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from amendpp.criteria import Criterion
from amendpp.criteria.text import fold
from amendpp.records import Trial

CRITERIA, TOPIC, FACTS = range(3)
"""The three blocks of a trial's terms. The first two are TF-IDF vectors; facts are used as they are."""

# A number such as " 2. " is skipped, since it may be a list marker that flattening left in the text.
_TOKEN = re.compile(rb"[a-z][a-z0-9]+|(?!(?<!\S)\d\d?[.)](?!\S)|(?<=\d))\d+(?:\.\d+)?|[<>%]")
_PLACEHOLDER_ENROLLMENT = 9_999_999  # the registry has 29 trials of "99999999"


class Terms(NamedTuple):
    """A sparse vector: the hash, value and block of each term."""

    keys: NDArray[np.int32]
    values: NDArray[np.float32]
    blocks: NDArray[np.int64]
    has_metadata: bool


def criteria_terms(criteria: Sequence[Criterion]) -> tuple[NDArray[np.uint32], NDArray[np.float64], int]:
    """The hashes and damped counts of the words and word pairs, and the number of words."""
    words = _hash_words(" ".join(criterion.text for criterion in criteria))
    return (*_count(np.concatenate([words, words[:-1] * np.uint32(0x9E3779B1) + words[1:]])), len(words))


def trial_terms(trial: Trial, text: tuple[NDArray[np.uint32], NDArray[np.float64], int]) -> Terms:
    """Join the `criteria_terms` of a trial to the terms of its metadata."""
    keys, counts, length = text
    topic = " ".join((trial.brief_title or "", *trial.conditions, *trial.interventions))
    topic_keys, topic_counts = _count(_hash_words(topic, seed=TOPIC))
    facts = _facts(trial)
    has_metadata = bool(facts or len(topic_keys))
    facts["length"] = math.log((length + 5) / 150)
    fact_keys = np.array([crc32(name.encode(), FACTS) for name in facts], dtype=np.uint32)
    return Terms(
        np.concatenate([keys, topic_keys, fact_keys]).view(np.int32),
        np.concatenate([counts, topic_counts, list(facts.values())], dtype=np.float32),
        np.repeat((CRITERIA, TOPIC, FACTS), (len(keys), len(topic_keys), len(facts))),
        has_metadata,
    )


def _facts(trial: Trial) -> dict[str, float]:
    categories = {
        "phase": trial.phases,
        "intervention": sorted(trial.intervention_types),
        "study": [trial.study_type],
        "sponsor": [trial.sponsor_class],
    }
    facts = {f"{name}={value}": 1.0 for name, values in categories.items() for value in values if value}
    if trial.enrollment and trial.enrollment < _PLACEHOLDER_ENROLLMENT:
        facts["enrollment"] = math.log(min(trial.enrollment, 100_000) / 100) / 1.5
    return facts


def _hash_words(text: str, seed: int = CRITERIA) -> NDArray[np.uint32]:
    spelled = fold(text).replace("≥", ">").replace("≤", "<").encode(errors="replace")
    return np.array([crc32(word, seed) for word in _TOKEN.findall(spelled)], dtype=np.uint32)


def _count(hashes: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    keys, counts = np.unique(hashes, return_counts=True)
    return keys, 1 + np.log(counts)
