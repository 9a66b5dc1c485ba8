"""Metrics of the risks of single criteria. Their intervals resample whole trials."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from amendpp.evaluation.metrics import CALIBRATION_BINS, Array, Estimate


def within_trial_aurocs(edited: Sequence[Any], risks: Sequence[Any]) -> Array:
    """How well each trial's criteria are ranked, for the trials in which some were edited and some kept."""
    aurocs = []
    for labels, scores in zip(edited, risks, strict=True):
        label, risk = np.asarray(labels, dtype=bool), np.asarray(scores)
        if label.any() and not label.all():
            aurocs.append((np.sign(risk[label][:, None] - risk[~label]).mean() + 1) / 2)
    return np.array(aurocs)


def score_criteria(
    edited: Sequence[Any], risks: Sequence[Any], long_followed: ArrayLike, *, resamples: int = 1000
) -> dict[str, Estimate]:
    """The mean AUROC within a trial, and the calibration error of the criteria of the `long_followed` trials."""
    estimates = {}
    if len(aurocs := within_trial_aurocs(edited, risks)):
        estimates["criterion_auroc"] = _bootstrap(aurocs, np.mean, resamples)
    if trials := np.flatnonzero(np.asarray(long_followed)).tolist():
        label, risk = (np.concatenate([own[at] for at in trials]) for own in (edited, risks))
        owners = np.repeat(np.arange(len(trials)), [len(risks[at]) for at in trials])
        bins = np.argsort(np.argsort(risk)) * CALIBRATION_BINS // len(risk)
        sums = np.zeros((len(trials), CALIBRATION_BINS + 1))  # each trial's gap in each bin, and then its size
        np.add.at(sums, (owners, bins), risk - label)
        sums[:, -1] = np.bincount(owners, minlength=len(trials))
        estimates["criterion_calibration_error"] = _bootstrap(
            sums, lambda rows: np.abs(rows[:, :-1].sum(axis=0)).sum() / rows[:, -1].sum(), resamples
        )
    return estimates


def _bootstrap(rows: Array, metric: Callable[[Array], Any], resamples: int) -> Estimate:
    random = np.random.default_rng(0)
    drawn = [metric(rows[random.integers(len(rows), size=len(rows))]) for _ in range(resamples)]
    return Estimate.of(metric(rows), np.array(drawn or [metric(rows)]))
