"""Real criteria that were amended, found by their likeness to a draft's."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self
from zlib import crc32

import numpy as np
from datasets import DatasetDict
from sklearn.feature_extraction.text import TfidfVectorizer

from amendpp.criteria import parse_criteria
from amendpp.dataset.loading import load
from amendpp.files import home, replacing
from amendpp.risk.fates import Fates, fate_of
from amendpp.risk.features import words_of

_SHOWN = 3
_MIN_SIMILARITY = 0.35
_SAME_TRIAL_SHARE = 0.6
_CACHE_FORMAT = 1


class Precedents:
    """The modified and removed criteria of a dataset's amended trials."""

    def __init__(self, trials: Sequence[dict[str, Any]]) -> None:
        self.marks = {trial["nct_id"]: set(trial["marks"]) for trial in trials}
        self.edits = [{"nct_id": trial["nct_id"]} | edit for trial in trials for edit in trial["edits"]]
        self.vectorizer = TfidfVectorizer(analyzer=words_of, sublinear_tf=True)
        # The last text holds no word of a real one, and keeps the vocabulary from being empty.
        self.vectors = self.vectorizer.fit_transform([*(edit["before"] for edit in self.edits), "zzzz"])[:-1].T.tocsr()

    @classmethod
    def load(cls, dataset: str | DatasetDict = "amendpp", config: str = "amend_llm") -> Self:
        """Align a built dataset's amended trials. That is done once for each build, and kept in the home folder."""
        splits = list(load(dataset, config, splits=()).values())
        key = hashlib.sha256(str([_CACHE_FORMAT, *(split._fingerprint for split in splits)]).encode()).hexdigest()[:16]
        cache = home() / "precedents.json"
        if cache.exists() and (kept := json.loads(cache.read_bytes()))["key"] == key:
            return cls(kept["trials"])
        columns = ["nct_id", "eligibility_criteria", "label", "versions"]
        trials = [_described(row) for split in splits for row in split.select_columns(columns) if row["label"]]
        with replacing(cache) as scratch:
            scratch.write_text(json.dumps({"key": key, "trials": trials}), encoding="utf-8")
        return cls(trials)

    def find(self, criteria: Sequence[Mapping[str, Any]], nct_id: str | None = None) -> list[list[dict[str, Any]]]:
        """Up to three precedents for each criterion of a forecast, the likest first, one to a trial.

        None comes from the draft's own trial, which is known by its id or by holding most of the draft's criteria.
        """
        if not criteria:
            return []
        marks = set(_marks(criterion["text"] for criterion in criteria))
        own = {nct_id} | {
            trial for trial, known in self.marks.items() if len(marks & known) >= _SAME_TRIAL_SHARE * len(marks)
        }
        likeness = self.vectorizer.transform(criterion["text"] for criterion in criteria) @ self.vectors
        return [self._likest(row, criterion["section"], own) for row, criterion in zip(likeness, criteria, strict=True)]

    def _likest(self, row: Any, section: str, left_out: set[str | None]) -> list[dict[str, Any]]:
        found: dict[str, dict[str, Any]] = {}
        for at in np.argsort(-row.data, kind="stable"):
            if row.data[at] < _MIN_SIMILARITY or len(found) == _SHOWN:
                break
            edit = self.edits[row.indices[at]]
            if edit["nct_id"] not in left_out and {edit["section"], section} != {"inclusion", "exclusion"}:
                found.setdefault(edit["nct_id"], edit | {"similarity": float(row.data[at])})
        return list(found.values())


def _described(row: Mapping[str, Any]) -> dict[str, Any]:
    changes = {id(change): change for change in Fates.of(row).changes if change}.values()
    texts = (own.text for version in row["versions"] for own in parse_criteria(version["eligibility_criteria"] or ""))
    return {
        "nct_id": row["nct_id"],
        "marks": sorted(set(_marks(texts))),
        "edits": [
            {"section": change.section, "before": change.old_text, "after": change.new_text, "fate": fate_of(change)}
            for change in changes
        ],
    }


def _marks(texts: Iterable[str]) -> Iterable[int]:
    return (crc32(b" ".join(words_of(text))) for text in texts)
