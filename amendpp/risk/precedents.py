"""Real criteria that were amended, found by their likeness to a draft's."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from datasets import Dataset, DatasetDict, concatenate_datasets
from sklearn.feature_extraction.text import TfidfVectorizer

from amendpp import __version__
from amendpp.criteria import parse_criteria
from amendpp.dataset.loading import load
from amendpp.files import home, replacing
from amendpp.risk.fates import Fates, fate_of
from amendpp.risk.features import words_of
from amendpp.risk.kinds import kind_of

_SHOWN = 3
_SIMILAR_IN_KIND, _SIMILAR = 0.35, 0.6
_SAME_TRIAL_SHARE = 0.4


class Precedents:
    """The modified and removed criteria of a built dataset. They are found once for each build, and kept."""

    def __init__(self, dataset: str | DatasetDict = "amendpp", config: str = "amend_llm") -> None:
        splits = list(load(dataset, config, splits=()).values())
        self.trials = concatenate_datasets(splits).select_columns(
            ["nct_id", "eligibility_criteria", "label", "versions"]
        )
        self.edits = _cached_edits(self.trials, [split._fingerprint for split in splits])
        self.vectorizer = TfidfVectorizer(analyzer=words_of, sublinear_tf=True)
        # The last text holds no word of a real one, and keeps the vocabulary from being empty.
        self.vectors = self.vectorizer.fit_transform([*(edit["before"] for _, edit in self.edits), "zzzz"])[
            :-1
        ].T.tocsr()

    def find(self, criteria: Sequence[Mapping[str, Any]], name: str | None = None) -> list[list[dict[str, Any]]]:
        """Up to three precedents for each criterion of a forecast, the likest first, one to a trial.

        None comes from the draft's own trial. That is known by its id in the draft's `name`, or by its words: a
        protocol rewords its registry record and adds to it, so it is enough that either shares many with the other.
        """
        if not criteria:
            return []
        pairs, ids = (
            _word_pairs(own["text"] for own in criteria),
            {name, *re.findall(r"NCT\d{8}", (name or "").upper())},
        )

        @cache
        def is_own(position: int) -> bool:
            trial = self.trials[position]
            texts = (parse_criteria(version["eligibility_criteria"] or "") for version in trial["versions"])
            versions = (_word_pairs(criterion.text for criterion in own) for own in texts)
            alike = (len(pairs & own) > _SAME_TRIAL_SHARE * min(len(pairs), len(own)) for own in versions)
            return trial["nct_id"] in ids or any(alike)

        likeness = self.vectorizer.transform(criterion["text"] for criterion in criteria) @ self.vectors
        return [self._likest(row, criterion, is_own) for row, criterion in zip(likeness, criteria, strict=True)]

    def _likest(self, row: Any, criterion: Mapping[str, Any], is_own: Callable[[int], bool]) -> list[dict[str, Any]]:
        found: dict[int, dict[str, Any]] = {}
        kind = kind_of(criterion["text"])
        for at in np.argsort(-row.data, kind="stable"):
            similarity, (position, edit) = float(row.data[at]), self.edits[row.indices[at]]
            if similarity < _SIMILAR_IN_KIND or len(found) == _SHOWN:
                break
            opposed = {edit["section"], criterion["section"]} == {"inclusion", "exclusion"}
            if not opposed and (similarity >= _SIMILAR or kind_of(edit["before"]) == kind) and not is_own(position):
                found.setdefault(position, edit | {"similarity": similarity})
        return list(found.values())


def _cached_edits(trials: Dataset, identity: list[str]) -> list[tuple[int, dict[str, Any]]]:
    """Each edit, after its trial's position."""
    key, path = hashlib.sha256(str([__version__, *identity]).encode()).hexdigest(), home() / "precedents.json"
    with suppress(OSError, ValueError, KeyError):
        return [(position, edit) for position, edit in json.loads(path.read_bytes())[key]]
    edits = [
        (
            position,
            {
                "nct_id": row["nct_id"],
                "section": own.section,
                "before": own.old_text,
                "after": own.new_text,
                "fate": fate_of(own),
            },
        )
        for position, row in enumerate(trials)
        if row["label"]
        for own in {id(change): change for change in Fates.of(row).changes if change}.values()
    ]
    with replacing(path) as scratch:
        scratch.write_text(json.dumps({key: edits}), encoding="utf-8")
    return edits


def _word_pairs(texts: Iterable[str]) -> set[tuple[bytes, bytes]]:
    return set(pairwise(words_of(" ".join(texts))))
