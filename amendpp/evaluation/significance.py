"""Is one forecaster's AUROC really higher than another's?"""

import numpy as np
from numpy.typing import ArrayLike

from amendpp.errors import InputError


def delong(labels: ArrayLike, first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value of DeLong's test for two sets of scores on the same trials, computed by ranks."""
    from scipy import stats  # here, as it would add a quarter of a second to every `amendpp predict`

    amended = np.asarray(labels).astype(bool)
    scores = np.array([first, second], dtype=float)
    positives, negatives = int(amended.sum()), int((~amended).sum())
    if min(positives, negatives) < 2:
        raise InputError("DeLong's test needs two or more amended and unchanged trials each")
    ranks = stats.rankdata(scores, axis=1)
    # For each trial, the share of the other class that it ranks above.
    over_negatives = (ranks[:, amended] - stats.rankdata(scores[:, amended], axis=1)) / negatives
    over_positives = (ranks[:, ~amended] - stats.rankdata(scores[:, ~amended], axis=1)) / positives
    gaps = over_negatives[0] - over_negatives[1], over_positives[0] - over_positives[1]
    variance = gaps[0].var(ddof=1) / positives + gaps[1].var(ddof=1) / negatives
    if not variance:
        return float(not gaps[0].mean())
    return float(2 * stats.norm.sf(abs(gaps[0].mean()) / np.sqrt(variance)))
