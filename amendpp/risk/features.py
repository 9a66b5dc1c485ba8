"""What the linear forecaster reads: hashed terms of the criteria and of the first-version metadata.

A trial's terms ignore where one criterion ends and the next begins, so that a text scores alike in every layout. Stored
weights depend on every detail here: a change needs a new checkpoint format version and a migration.
"""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from amendpp.criteria import Criterion
from amendpp.criteria.leadins import without_lead_ins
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


class Words(NamedTuple):
    """The text and words of each criterion, and the hashes of all the words in order.

    Lead-ins are left out. They mark a sponsor's template, and would double the risk of a short draft.
    """

    texts: list[str]
    spelled: list[list[bytes]]
    hashes: NDArray[np.uint32]

    @classmethod
    def of(cls, criteria: Sequence[Criterion]) -> "Words":
        """Cut criteria into words."""
        texts = without_lead_ins(criteria)
        spelled = [words_of(text) for text in texts]
        return cls(texts, spelled, hash_words(chain.from_iterable(spelled)))

    @property
    def terms(self) -> NDArray[np.uint32]:
        """The hash of each word, and then of each word with the next."""
        return np.concatenate([self.hashes, self.hashes[:-1] * np.uint32(0x9E3779B1) + self.hashes[1:]])


def trial_terms(trial: Trial, words: Words) -> Terms:
    """The terms of a trial's criteria, of its topic and of its other metadata."""
    keys, counts = count(words.terms)
    topic_keys, topic_counts = count(hash_words(topic_words(trial), TOPIC))
    facts = facts_of(trial)
    has_metadata = bool(facts or len(topic_keys))
    facts["length"] = math.log((len(words.hashes) + 5) / 150)
    return Terms(
        np.concatenate([keys, topic_keys, hash_words(map(str.encode, facts), FACTS)]).view(np.int32),
        np.concatenate([counts, topic_counts, list(facts.values())], dtype=np.float32),
        np.repeat((CRITERIA, TOPIC, FACTS), (len(keys), len(topic_keys), len(facts))),
        has_metadata,
    )


def topic_words(trial: Trial) -> list[bytes]:
    """The words of a trial's title, conditions and interventions."""
    return words_of(" ".join((trial.brief_title or "", *trial.conditions, *trial.interventions)))


def facts_of(trial: Trial) -> dict[str, float]:
    """The rest of a trial's metadata, by name."""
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


def words_of(text: str) -> list[bytes]:
    """Words, numbers and comparison signs, in lower case."""
    return _TOKEN.findall(fold(text).replace("≥", ">").replace("≤", "<").encode(errors="replace"))


def hash_words(words: Iterable[bytes], block: int = CRITERIA) -> NDArray[np.uint32]:
    """Each word's hash, which differs from block to block."""
    return np.array([crc32(word, block) for word in words], dtype=np.uint32)


def count(hashes: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """The distinct hashes, and their damped counts."""
    keys, counts = np.unique(hashes, return_counts=True)
    return keys, 1 + np.log(counts)
