"""Metrics of a forecast, with bootstrap intervals.

A resample is a row of weights, each the number of times that a trial was drawn. The scores are then sorted once, and
all resamples are scored together.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from amendpp.errors import InputError

Array = NDArray[np.float64]

BAND_EDGES = (365, 1460)
"""Follow-up bands: up to a year, up to four years, and beyond."""
THRESHOLD = 0.5
"""The risk from which the forecast label is "amended"."""
NAMES = {
    "auroc": "AUROC",
    "banded_auroc": "Banded AUROC",
    "auprc": "AUPRC",
    "accuracy": "Accuracy",
    "f1": "F1",
    "brier": "Brier score",
    "calibration_error": "Calibration error",
    "lifetime_brier": "Brier score, followed beyond 4 years",
    "lifetime_calibration_error": "Calibration error, followed beyond 4 years",
    "criterion_auroc": "Criteria: AUROC within an amended trial",
    "criterion_calibration_error": "Criteria: calibration error, beyond 4 years",
}
CALIBRATION_BINS = 5
_BLOCK_CELLS = 2**18


class Estimate(NamedTuple):
    """A metric on the sample itself, with its 95% interval and standard deviation over the resamples."""

    value: float
    low: float
    high: float
    std: float

    @classmethod
    def of(cls, value: float, resampled: Array) -> "Estimate":
        """A value with the spread of its resamples."""
        low, high = np.nanpercentile(resampled, (2.5, 97.5))
        return cls(float(value), float(low), float(high), float(np.nanstd(resampled)))

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def bands(follow_up_days: ArrayLike) -> NDArray[np.intp]:
    """Each trial's follow-up band: 0, 1 or 2."""
    return np.digitize(np.asarray(follow_up_days), BAND_EDGES, right=True)


def require_both_classes(labels: Sequence[int] | NDArray[np.generic], what: str) -> None:
    """Refuse labels on which nothing can be learned or ranked."""
    if len(set(np.asarray(labels).tolist())) < 2:
        raise InputError(f"{what} needs both amended and unchanged trials, but its {len(labels)} have one label")


def score(
    labels: ArrayLike,
    risks: ArrayLike,
    follow_up_days: ArrayLike | None = None,
    *,
    resamples: int = 1000,
    seed: int = 0,
) -> dict[str, Estimate]:
    """Every metric in `NAMES` that these trials allow.

    Banded AUROC compares only pairs of trials in the same follow-up band, so a model gains nothing by guessing how
    long a trial was watched. Calibration error is the mean gap between risk and rate in five bins of equal size.
    """
    risk = np.asarray(risks, dtype=float)
    label = np.asarray(labels, dtype=float)
    if label.shape != risk.shape or not np.isin(label, (0, 1)).all() or not np.isfinite(risk).all():
        raise InputError("scoring needs one finite risk for each label, and labels of 0 or 1")
    require_both_classes(label, "scoring")
    order = np.argsort(risk, kind="stable")
    label, risk = label[order], risk[order]
    band = None if follow_up_days is None else bands(follow_up_days)[order]

    point = _weighted_metrics(label, risk, band, np.ones((1, len(risk))))
    random = np.random.default_rng(seed)
    block = max(1, _BLOCK_CELLS // len(risk))
    drawn = [
        _weighted_metrics(label, risk, band, _resample(random, min(block, resamples - done), len(risk)))
        for done in range(0, resamples, block)
    ]
    estimates = {}
    for name, (value,) in point.items():
        if np.isfinite(value):
            estimates[name] = Estimate.of(value, np.concatenate([metrics[name] for metrics in drawn or [point]]))
    return estimates


def calibration_bins(labels: ArrayLike, risks: ArrayLike) -> list[dict[str, float]]:
    """The count, mean risk and amended rate of each fifth of the trials, from the lowest risks up."""
    label, risk = np.asarray(labels, dtype=float), np.asarray(risks, dtype=float)
    return [
        {"trials": len(rows), "risk": float(risk[rows].mean()), "rate": float(label[rows].mean())}
        for rows in np.array_split(np.argsort(risk, kind="stable"), CALIBRATION_BINS)
        if len(rows)
    ]


def _resample(random: np.random.Generator, resamples: int, size: int) -> Array:
    draws = random.integers(size, size=(resamples, size)) + size * np.arange(resamples)[:, None]
    return np.bincount(draws.ravel(), minlength=resamples * size).reshape(resamples, size).astype(float)


@np.errstate(invalid="ignore", divide="ignore")  # a resample with one class has no AUROC
def _weighted_metrics(label: Array, risk: Array, band: NDArray[np.intp] | None, weights: Array) -> dict[str, Array]:
    positive, negative = _by_distinct_risk(label, risk, weights)
    wins, pairs = _ranked_pairs(positive, negative)
    found, flagged = positive[:, ::-1].cumsum(axis=1), (positive + negative)[:, ::-1].cumsum(axis=1)
    forecast = (risk >= THRESHOLD).astype(float)
    metrics = {
        "auroc": wins / pairs,
        "auprc": (positive[:, ::-1] * found / np.maximum(flagged, 1)).sum(axis=1) / found[:, -1],
        "accuracy": weights @ (forecast == label) / len(risk),
        "f1": 2 * (weights @ (forecast * label)) / (weights @ (forecast + label)),
        **_calibration(label, risk, weights),
    }
    if band is not None:
        groups = [band == number for number in np.unique(band)]
        counts = [_ranked_pairs(*_by_distinct_risk(label[rows], risk[rows], weights[:, rows])) for rows in groups]
        metrics["banded_auroc"] = np.divide(*np.sum(counts, axis=0))
        if (rows := band == len(BAND_EDGES)).any():
            lifetime = _calibration(label[rows], risk[rows], weights[:, rows])
            metrics |= {f"lifetime_{name}": values for name, values in lifetime.items()}
    return {name: metrics[name] for name in NAMES if name in metrics}


def _by_distinct_risk(label: Array, risk: Array, weights: Array) -> tuple[Array, Array]:
    positive = weights * label
    negative = weights - positive
    starts = np.flatnonzero(np.diff(risk, prepend=-np.inf))
    if len(starts) == len(risk):
        return positive, negative
    return np.add.reduceat(positive, starts, axis=1), np.add.reduceat(negative, starts, axis=1)


def _ranked_pairs(positive: Array, negative: Array) -> tuple[Array, Array]:
    """How many amended-unchanged pairs are in the right order, ties counting half, and how many there are."""
    below = negative.cumsum(axis=1)
    return np.einsum("ij,ij->i", positive, below - negative / 2), positive.sum(axis=1) * below[:, -1]


def _calibration(label: Array, risk: Array, weights: Array) -> dict[str, Array]:
    error, total = risk - label, weights.sum(axis=1)
    gaps = [weights[:, rows] @ error[rows] for rows in np.array_split(np.arange(len(risk)), CALIBRATION_BINS)]
    return {"brier": weights @ error**2 / total, "calibration_error": np.abs(gaps).sum(axis=0) / total}
