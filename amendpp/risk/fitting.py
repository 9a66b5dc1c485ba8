"""Fit the linear forecaster. scikit-learn only fits: the result is a plain set of tensors."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.model_selection import StratifiedKFold

from amendpp.errors import InputError
from amendpp.modeling.checkpoints import record
from amendpp.risk.censoring import Array, Outcomes, calibrate, fit_weights
from amendpp.risk.design import Design, make_design
from amendpp.risk.linear import ADDITION, CRITERION, METADATA, TEXT, LinearForecaster, expected_changes

# Chosen by cross-validation on the training and validation splits.
_C, _CRITERION_C, _ADDITION_C = 1.0, 0.7, 0.5
# More does not help, and would let the risk move when a text loses its line breaks and so its criteria merge.
CHANGE_WEIGHT = 0.08
_FOLDS = 5

Mask = NDArray[np.bool_]


class Head(NamedTuple):
    """A calibrated regression, and the chance that it gave each row from folds that had not seen the row's trial."""

    weights: Array
    slope: float
    intercept: float
    chances: Array


class Fit(NamedTuple):
    """A model and, from folds that had not seen them, the risks of its training trials and of their criteria."""

    model: LinearForecaster
    text_risks: Array
    metadata_risks: Array
    edit_chances: list[Array]
    """Of each criterion of each trial, given an amendment."""


def fit_linear(rows: Any, *, seed: int = 0) -> Fit:
    """Fit and calibrate all heads on a dataset split."""
    folds = stratified_folds(np.array(rows["label"][:]), seed)
    design, vocabulary = make_design(rows, seed=seed)
    heads, model = fit_heads(design, folds), vocabulary.model
    for number, head in heads.items():
        if number == CRITERION:
            terms, shapes = vocabulary.criterion_weights(head.slope * head.weights)
            model.shape_weight.copy_(shapes)
        else:
            terms = vocabulary.trial_weights(head.slope * head.weights)
        model.weight[:, number], model.bias[number] = terms, head.intercept
    model.change_weight.copy_(torch.tensor([CHANGE_WEIGHT * heads[number].slope for number in (TEXT, METADATA)]))
    record(model.config, trained_on=rows["nct_id"][:], base_rate=round(design.outcomes.base_rate, 4))
    chances = np.split(heads[CRITERION].chances, np.searchsorted(design.owners, np.arange(1, len(folds))))
    return Fit(model.eval(), heads[TEXT].chances, heads[METADATA].chances, chances)


def stratified_folds(labels: NDArray[Any], seed: int) -> NDArray[np.int64]:
    """Each trial's fold."""
    if (fewest := min(np.bincount(labels, minlength=2))) < _FOLDS:
        raise InputError(f"training needs {_FOLDS} or more amended and unchanged trials each, but one has {fewest}")
    folds = np.zeros(len(labels), dtype=np.int64)
    for number, (_, test) in enumerate(StratifiedKFold(_FOLDS, shuffle=True, random_state=seed).split(labels, labels)):
        folds[test] = number
    return folds


def fit_heads(design: Design, folds: NDArray[np.int64], change_weight: float = CHANGE_WEIGHT) -> dict[int, Head]:
    """The four regressions. The trial's two also draw on the changes that the other two expect."""
    edits, additions = _criterion_head(design, folds), _addition_head(design, folds)
    changes = expected_changes(*map(torch.from_numpy, (additions.chances, edits.chances, design.owners))).numpy()

    def trial_head(*views: Any) -> Head:
        def fit(rows: Mask) -> Array:
            outcomes = design.outcomes[np.tile(np.flatnonzero(rows), len(views))]
            return fit_weights(sparse.vstack([view[rows] for view in views]), outcomes, c=_C / len(views))

        return _head(fit, views[0], design.outcomes, folds, np.full(len(folds), True), change_weight * changes)

    trial_heads = {TEXT: trial_head(design.text), METADATA: trial_head(design.full, design.partial)}
    return trial_heads | {ADDITION: additions, CRITERION: edits}


def _criterion_head(design: Design, folds: NDArray[np.int64]) -> Head:
    outcomes = replace(design.outcomes[design.owners], target=design.edited.astype(float))
    edits = np.bincount(design.owners, design.edited)[design.owners]

    def fit(rows: Mask) -> Array:
        rows = rows & (edits > 0)
        weights = edits[rows] ** -0.5  # a list that was rewritten whole says less about any one criterion
        return fit_weights(design.criteria[rows], outcomes[rows], c=_CRITERION_C, weights=weights)

    return _head(fit, design.criteria, outcomes, folds[design.owners], design.amended[design.owners])


def _addition_head(design: Design, folds: NDArray[np.int64]) -> Head:
    outcomes = replace(design.outcomes, target=design.added.astype(float))

    def fit(rows: Mask) -> Array:
        return fit_weights(design.text[rows], outcomes[rows], c=_ADDITION_C)

    return _head(fit, design.text, outcomes, folds, design.amended)


def _head(
    fit: Callable[[Mask], Array], features: Any, outcomes: Outcomes, folds: Any, usable: Mask, offset: Any = 0.0
) -> Head:
    """Score each fold with a fit on the `usable` rows of the others, calibrate on those scores, and fit on all."""
    scores = np.zeros(len(folds)) + offset
    for fold in range(_FOLDS):
        scores[folds == fold] += features[folds == fold] @ fit(usable & (folds != fold))
    slope, intercept = calibrate(scores[usable], outcomes[usable])
    return Head(fit(usable), slope, intercept, special.expit(slope * scores + intercept))
