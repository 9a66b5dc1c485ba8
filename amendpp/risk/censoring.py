"""From labels cut short by follow-up to the risk over a trial's life.

A trial watched for six months is often "unchanged" only so far. Models therefore learn with follow-up as a covariate,
which keeps them from crediting the text for it, and are calibrated to the trials that were watched longest.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special
from sklearn.linear_model import LogisticRegression

from amendpp.evaluation.metrics import BAND_EDGES

Array = NDArray[np.float64]

_MIN_LONG_FOLLOWED = 50
# Covariates this large all but escape the penalty on the weights.
_COVARIATE_SCALE = 2.0


@dataclass(frozen=True)
class Outcomes:
    """Each trial's probability of having been amended, and how it was followed."""

    target: Array
    days: Array
    complete: Array

    @classmethod
    def of(cls, rows: Any) -> Self:
        """Read them from a dataset split."""
        columns = ("label_probability", "follow_up_days", "complete_history")
        return cls(*(np.array(rows[name][:], dtype=float) for name in columns))

    def __getitem__(self, rows: NDArray[Any]) -> "Outcomes":
        return Outcomes(self.target[rows], self.days[rows], self.complete[rows])

    @property
    def covariates(self) -> Array:
        """Log follow-up, with its own slope for complete histories, whose last date may be that of their last edit."""
        time = np.log((self.days + 30) / 730)
        return _COVARIATE_SCALE * np.column_stack([time, self.complete, self.complete * time])

    @property
    def long_followed(self) -> NDArray[np.bool_]:
        """The trials that stand for a whole life: those followed beyond four years or, if few were, the top third."""
        beyond = self.days > BAND_EDGES[-1]
        return beyond if beyond.sum() >= _MIN_LONG_FOLLOWED else self.days >= np.quantile(self.days, 2 / 3)

    @property
    def base_rate(self) -> float:
        """The share of trials amended over their life, kept off 0 and 1 by half a trial of each kind."""
        targets = self.target[self.long_followed]
        return float((targets.sum() + 0.5) / (len(targets) + 1))


def fit_weights(features: Any, outcomes: Outcomes, *, c: float, weights: NDArray[Any] | None = None) -> Array:
    """The weights of `features` in a logistic regression on soft labels, with follow-up held equal."""
    if not outcomes.target.any() or (outcomes.target == 1).all():  # as in a small dataset where nothing was added
        return np.zeros(features.shape[1])
    design = sparse.hstack([sparse.csr_array(features), sparse.csr_array(outcomes.covariates)], format="csr")
    # A soft label is one row of each class, weighted by its probability.
    shares = np.concatenate([1 - outcomes.target, outcomes.target])
    if weights is not None:
        shares *= np.tile(weights / weights.mean(), 2)
    label, rows = np.divmod(np.flatnonzero(shares), len(outcomes.target))
    model = LogisticRegression(C=c, solver="newton-cg", tol=1e-5).fit(design[rows], label, shares[shares > 0])
    return np.array(model.coef_[0, : features.shape[1]])


def calibrate(scores: Array, outcomes: Outcomes) -> tuple[float, float]:
    """The slope and intercept that turn held-out scores into the logit of the risk over a trial's life."""
    spread = scores.std() or 1.0
    # Scores that seem useless are flattened, but keep their order.
    slope = max(0.01, fit_weights(((scores - scores.mean()) / spread)[:, None], outcomes, c=1.0)[0]) / spread
    logits = slope * scores[outcomes.long_followed]
    reach = np.abs(logits).max() + 20
    return slope, optimize.brentq(
        lambda shift: special.expit(logits + shift).mean() - outcomes.base_rate, -reach, reach
    )
