"""The bootstrap beside a scikit-learn loop."""

from pathlib import Path

import numpy as np
from sklearn.metrics import accuracy_score, average_precision_score, roc_auc_score

from amendpp.evaluation import score
from benchmarks.timing import seconds


def run(data: Path, device: str) -> None:
    """1,000 resamples. The loop takes the paper's three metrics, and ours all nine."""
    for size in (1_000, 50_000):
        _compare(size, np.random.default_rng(0))


def _compare(size: int, random: np.random.Generator) -> None:
    risks, days = random.beta(2, 6, size), random.integers(3000, size=size)
    labels = random.random(size) < risks

    def loop() -> None:
        for _ in range(1000):
            rows = random.integers(size, size=size)
            roc_auc_score(labels[rows], risks[rows])
            average_precision_score(labels[rows], risks[rows])
            accuracy_score(labels[rows], risks[rows] >= 0.5)

    stock, ours = seconds(loop), seconds(lambda: score(labels, risks, days), repeats=3)
    print(f"{size:,} trials: scikit-learn {stock:.2f} s, ours {ours:.3f} s, {stock / ours:.1f}x")
