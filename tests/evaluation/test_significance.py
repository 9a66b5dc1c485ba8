import math

import evaluate
import numpy as np
import pytest

from amendpp.evaluation import delong, score
from amendpp.modeling import amendment_metrics


def test_delong_agrees_with_the_definition_over_all_pairs():
    random = np.random.default_rng(0)
    labels = random.random(120) < 0.3
    first, second = (np.round(labels * lift + random.normal(size=120), 1) for lift in (1.0, 0.4))
    wins = np.array([[[(x > y) + (x == y) / 2 for y in s[~labels]] for x in s[labels]] for s in (first, second)])
    covariance = np.cov(wins.mean(axis=2)) / labels.sum() + np.cov(wins.mean(axis=1)) / (~labels).sum()
    z = (wins[0].mean() - wins[1].mean()) / math.sqrt(covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1])
    assert delong(labels, first, second) == pytest.approx(math.erfc(abs(z) / math.sqrt(2)))
    assert delong(labels, first, 2 * first) == 1


def test_the_evaluate_module(tmp_path):
    metric = evaluate.load(amendment_metrics.__file__, cache_dir=str(tmp_path))
    metric.add_batch(predictions=[0.1, 0.2], references=[0, 1])
    metric.add_batch(predictions=[0.3, 0.4], references=[0, 1])
    found = metric.compute(follow_up_days=[9, 9, 2000, 2000], resamples=20)
    assert (found["auroc"], found["banded_auroc"]) == (0.75, 1)
    assert found["brier_std"] == score([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4], resamples=20)["brier"].std
