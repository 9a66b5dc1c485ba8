"""Counts of a dataset's rows, gathered as they stream past: the paper's Table 2, and its Figures 2 and 3."""

import datetime
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import mean, median
from typing import Any

from amendpp.dataset.selection import Recipe


@dataclass
class Summary:
    """What a build wrote, by config, and what it left out."""

    recipe: Recipe
    left_out: Counter[str] = field(default_factory=Counter)
    trials: Counter[tuple[str, str]] = field(default_factory=Counter)
    amended: Counter[tuple[str, str]] = field(default_factory=Counter)
    label_sources: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    edit_counts: defaultdict[str, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    groups: defaultdict[tuple[str, str], Counter[tuple[str, int]]] = field(default_factory=lambda: defaultdict(Counter))
    """By config and "phase" or "status", the trials of each group and label."""
    last_seen: datetime.date = datetime.date.min

    def add(self, config: str, split: str, row: dict[str, Any]) -> None:
        """Count one row."""
        self.trials[config, split] += 1
        self.amended[config, split] += row["label"]
        self.label_sources[config][row["label_source"]] += 1
        if row["label"]:
            self.edit_counts[config][len(row["versions"]) - 1] += 1
        self.groups[config, "phase"]["/".join(row["phases"]) or "NOT_STATED", row["label"]] += 1
        self.groups[config, "status"][row["last_status"] or "NOT_STATED", row["label"]] += 1
        self.last_seen = max(self.last_seen, row["last_seen"])

    def edits(self, config: str) -> str:
        """The minimum, mean, median and maximum number of edits of an amended trial."""
        counts = list(self.edit_counts[config].elements())
        return f"{min(counts)} / {mean(counts):.2f} / {median(counts):g} / {max(counts)}" if counts else "-"

    def rates(self, config: str, dimension: str) -> list[tuple[str, int, float]]:
        """Each phase or status, with its trials and the share of them that was amended."""
        counts = self.groups[config, dimension]
        totals = {name: counts[name, 0] + counts[name, 1] for name, _ in sorted(counts)}
        return [(name, total, counts[name, 1] / total) for name, total in totals.items()]
