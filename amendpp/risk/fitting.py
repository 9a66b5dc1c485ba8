"""Fit the linear forecaster. scikit-learn only fits: the result is a plain set of tensors."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse, special
from sklearn.model_selection import StratifiedKFold

from amendpp.criteria import parse_criteria
from amendpp.errors import InputError
from amendpp.modeling.checkpoints import record
from amendpp.records import Trial
from amendpp.records.types import METADATA_FIELDS, TRIAL_FIELDS
from amendpp.risk.censoring import Array, Outcomes, calibrate, fit_weights
from amendpp.risk.features import FACTS, TOPIC, Terms, criteria_terms, trial_terms
from amendpp.risk.linear import LABELS, LinearForecaster, LinearForecasterConfig

# Chosen by cross-validation on the training and validation splits.
_C = 1.0
_TOPIC_WEIGHT, _FACT_WEIGHT = 0.6, 0.3
_MIN_TRIALS_PER_TERM = 3
_MAX_TERMS = 300_000
_FOLDS = 5


class Fit(NamedTuple):
    """A model, and each training trial's risk from folds that had not seen it."""

    model: LinearForecaster
    text_risks: Array
    metadata_risks: Array


def fit_linear(rows: Any, *, seed: int = 0) -> Fit:
    """Fit and calibrate both heads on a dataset split."""
    outcomes = Outcomes.of(rows)
    labels = np.array(rows["label"][:])
    if (fewest := min(np.bincount(labels, minlength=2))) < _FOLDS:
        raise InputError(f"training needs {_FOLDS} or more amended and unchanged trials each, but one has {fewest}")
    random = np.random.default_rng(seed)
    bare, full, partial = [], [], []
    for row in rows.select_columns(list(TRIAL_FIELDS)):
        trial = Trial.from_row(row)
        text = criteria_terms(parse_criteria(trial.eligibility_criteria or ""))
        bare.append(trial_terms(Trial(), text))
        full.append(trial_terms(trial, text))
        partial.append(trial_terms(_drop_some_metadata(trial, random), text))

    model, emphasis = _untrained_model(full)
    folds = list(StratifiedKFold(_FOLDS, shuffle=True, random_state=seed).split(labels, labels))
    risks = []
    # The metadata head also sees each trial with fields missing, since an author may give only the phase.
    for head, views in enumerate([[bare], [full, partial]]):
        designs = [_design(model, view) @ sparse.diags_array(emphasis) for view in views]
        held_out = np.zeros(len(labels))
        for train, test in folds:
            held_out[test] = designs[0][test] @ _fit(designs, outcomes, train)
        slope, intercept = calibrate(held_out, outcomes)
        weights = _fit(designs, outcomes, np.arange(len(labels)))
        model.weight[:, head] = torch.from_numpy(slope * weights * emphasis)
        model.bias[head] = intercept
        risks.append(special.expit(slope * held_out + intercept))
    record(model.config, trained_on=rows["nct_id"][:], base_rate=round(outcomes.base_rate, 4))
    return Fit(model.eval(), *risks)


def _fit(designs: list[Any], outcomes: Outcomes, rows: Any) -> Array:
    stacked = sparse.vstack([design[rows] for design in designs])
    return fit_weights(stacked, outcomes[np.tile(rows, len(designs))], c=_C / len(designs))


def _drop_some_metadata(trial: Trial, random: np.random.Generator) -> Trial:
    share = random.random()
    return replace(trial, **{name: getattr(Trial(), name) for name in METADATA_FIELDS if random.random() < share})


def _untrained_model(trials: list[Terms]) -> tuple[LinearForecaster, Array]:
    """A model that knows the common terms and their rarity, and how much the regression may lean on each."""
    keys, first, counts = np.unique(
        np.concatenate([terms.keys for terms in trials]), return_index=True, return_counts=True
    )
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(_MAX_TERMS, (counts >= _MIN_TRIALS_PER_TERM).sum())])
    blocks = np.concatenate([terms.blocks for terms in trials])[first[kept]]
    rarity = 1 + np.log((1 + len(trials)) / (1 + counts[kept]))
    label2id = {name: number for number, name in LABELS.items()}
    model = LinearForecaster(LinearForecasterConfig(term_count=len(kept), id2label=LABELS, label2id=label2id))
    model.vocabulary.copy_(torch.from_numpy(keys[kept]))
    model.scale.copy_(torch.from_numpy(np.where(blocks == FACTS, 1, rarity)))
    return model, np.select([blocks == TOPIC, blocks == FACTS], [_TOPIC_WEIGHT, _FACT_WEIGHT], 1.0)


def _design(model: LinearForecaster, trials: list[Terms]) -> Any:
    batch = model.collate(trials)
    columns, values = model.vectorize(**batch)
    known = values != 0
    cells = (values[known].double().numpy(), (batch["rows"][known].numpy(), columns[known].numpy()))
    return sparse.csr_array(cells, shape=(len(trials), len(model.vocabulary)))
