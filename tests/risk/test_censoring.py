import numpy as np
import pytest
from scipy.special import expit

from amendpp.risk.censoring import Outcomes, calibrate, fit_weights


def test_short_follow_up_is_not_mistaken_for_safety():
    random = np.random.default_rng(0)
    signal, topic = random.normal(size=20_000), random.integers(2, size=20_000)
    days = np.where(random.random(20_000) < 0.1 + 0.8 * topic, 180.0, 2000.0)  # one topic is mostly followed briefly
    lifetime = expit(signal - 1)
    seen = random.random(20_000) < lifetime * np.where(days > 1460, 1, 0.3)
    outcomes = Outcomes(seen.astype(float), days, np.zeros(20_000))
    features = np.column_stack([signal, topic])
    weights = fit_weights(features, outcomes, c=1)
    slope, intercept = calibrate(features @ weights, outcomes)
    risk = expit(slope * (features @ weights) + intercept)
    assert seen[topic == 1].mean() < 0.15
    assert risk[topic == 1].mean() == pytest.approx(lifetime.mean(), abs=0.02)
