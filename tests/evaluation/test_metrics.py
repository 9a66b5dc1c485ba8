import numpy as np
import pytest
from sklearn import metrics

from amendpp import InputError
from amendpp.evaluation import calibration_bins, score


@pytest.mark.parametrize("decimals", [1, 9])
def test_values_and_intervals_match_scikit_learn(decimals):
    random = np.random.default_rng(0)
    risks = random.random(300).round(decimals)
    labels = (random.random(300) < risks).astype(int)
    found = score(labels, risks)
    assert {name: found[name].value for name in ("auroc", "auprc", "accuracy", "f1", "brier")} == pytest.approx(
        {
            "auroc": metrics.roc_auc_score(labels, risks),
            "auprc": metrics.average_precision_score(labels, risks),
            "accuracy": metrics.accuracy_score(labels, risks >= 0.5),
            "f1": metrics.f1_score(labels, risks >= 0.5),
            "brier": metrics.brier_score_loss(labels, risks),
        }
    )
    looped = [metrics.roc_auc_score(labels[rows], risks[rows]) for rows in random.integers(300, size=(500, 300))]
    assert found["auroc"][1:] == pytest.approx((*np.percentile(looped, (2.5, 97.5)), np.std(looped)), abs=0.008)


def test_banded_auroc_ignores_pairs_across_bands():
    # Right within each band, but the short band's amended trial ranks below the long band's unchanged one.
    found = score([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4], [100, 365, 1461, 3000], resamples=0)
    assert (found["auroc"].value, found["banded_auroc"].value) == (0.75, 1.0)
    assert found["lifetime_brier"].value == pytest.approx((0.3**2 + 0.6**2) / 2)


def test_calibration():
    labels, risks = [0, 0, 0, 1, 0, 1, 1, 1, 1, 1], [0.1, 0.1, 0.3, 0.3, 0.5, 0.5, 0.7, 0.7, 0.9, 0.9]
    assert [group["rate"] for group in calibration_bins(labels, risks)] == [0, 0.5, 0.5, 1, 1]
    assert score(labels, risks)["calibration_error"].value == pytest.approx((0.1 + 0.2 + 0 + 0.3 + 0.1) / 5)


def test_one_class_is_refused():
    with pytest.raises(InputError, match="both amended and unchanged"):
        score([1, 1], [0.2, 0.3])
