"""Counts of a dataset's rows, gathered as they stream past."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Summary:
    """What a build wrote, by config."""

    trials: Counter[tuple[str, str]] = field(default_factory=Counter)
    amended: Counter[tuple[str, str]] = field(default_factory=Counter)
    label_sources: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, config: str, split: str, row: dict[str, Any]) -> None:
        """Count one row."""
        self.trials[config, split] += 1
        self.amended[config, split] += row["label"]
        self.label_sources[config][row["label_source"]] += 1
