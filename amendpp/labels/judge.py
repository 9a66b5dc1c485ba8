"""The local judge's model: the odds that an edit is substantive, from its features.

A pair's odds are the sum of its edits' odds, since any one of them makes it amended. That is how weights for single
edits are learned from labels on whole trials.
"""

import json
import math
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

from amendpp.errors import InputError
from amendpp.files import StrPath, check_format, replacing
from amendpp.labels.edits import Edit

FORMAT_VERSION = 1
DEFAULT_JUDGE = Path(__file__).with_name("default_judge.json")


@dataclass(frozen=True)
class Judge:
    """Weights by feature name, the trials they were trained on, and how they did in cross-validation."""

    weights: dict[str, float]
    trained_on: frozenset[str] = frozenset()
    results: dict[str, Any] = field(default_factory=dict)

    def odds(self, edit: Edit) -> float:
        """The odds that `edit` is substantive; 0 if the rules know that it is not."""
        if not edit.features:
            return 0.0
        weights = self.weights
        return math.exp(min(30.0, sum([weights.get(name, 0.0) * value for name, value in edit.features.items()])))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a file that `save` wrote."""
        try:
            saved = json.loads(Path(path).read_bytes())
            version, fields = (
                saved["format_version"],
                (saved["weights"], frozenset(saved["trained_on"].split()), saved["results"]),
            )
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is not a judge from `amendpp train-judge`") from None
        check_format(f"the judge {path}", version, FORMAT_VERSION)
        return cls(*fields)

    def save(self, path: StrPath) -> None:
        """Write one JSON file."""
        saved = {
            "format_version": FORMAT_VERSION,
            "results": self.results,
            "weights": {name: round(weight, 4) for name, weight in sorted(self.weights.items())},
            "trained_on": " ".join(sorted(self.trained_on)),
        }
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(saved, indent=1) + "\n", encoding="utf-8")


@cache
def default_judge() -> Judge:
    """The bundled judge."""
    return Judge.load(DEFAULT_JUDGE)
