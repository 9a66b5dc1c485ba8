"""Trials as the matrices that the linear forecaster is fitted on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse

from amendpp.records import Trial
from amendpp.records.types import METADATA_FIELDS, TRIAL_FIELDS
from amendpp.risk.censoring import Array, Outcomes
from amendpp.risk.fates import Fates
from amendpp.risk.features import FACTS, TOPIC, Words, trial_terms
from amendpp.risk.linear import LABELS, Encoded, LinearForecaster, LinearForecasterConfig

# Chosen by cross-validation on the training and validation splits.
_TOPIC_WEIGHT, _FACT_WEIGHT, _SHAPE_WEIGHT = 0.6, 0.3, 0.3
_MIN_TRIALS_PER_TERM = 3
_MAX_TERMS = 300_000


@dataclass(frozen=True)
class Design:
    """Features and targets.

    Attributes:
        text: A row for each trial, from its criteria alone.
        full: The same with its metadata.
        partial: The same with some of the metadata missing, since an author may give only the phase.
        criteria: A row for each criterion.
        owners: Each criterion's trial.
        edited: Whether each criterion was modified or removed.
        added: Whether each trial gained a criterion.
        amended: Each trial's label.
        outcomes: Each trial's soft label and follow-up.
    """

    text: Any
    full: Any
    partial: Any
    criteria: Any
    owners: NDArray[np.int64]
    edited: NDArray[np.bool_]
    added: NDArray[np.bool_]
    amended: NDArray[np.bool_]
    outcomes: Outcomes


class Vocabulary:
    """An untrained model that knows the common terms and their rarity, and how the regressions may lean on them."""

    def __init__(self, trials: list[Encoded]) -> None:
        keys, first, counts = np.unique(
            np.concatenate([own.trial.keys for own in trials]), return_index=True, return_counts=True
        )
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(_MAX_TERMS, (counts >= _MIN_TRIALS_PER_TERM).sum())])
        self.blocks = np.concatenate([own.trial.blocks for own in trials])[first[kept]]
        rarity = 1 + np.log((1 + len(trials)) / (1 + counts[kept]))
        label2id = {name: number for number, name in LABELS.items()}
        self.model = LinearForecaster(LinearForecasterConfig(term_count=len(kept), id2label=LABELS, label2id=label2id))
        self.model.vocabulary.copy_(torch.from_numpy(keys[kept]))
        self.model.scale.copy_(torch.from_numpy(np.where(self.blocks == FACTS, 1, rarity)))
        self.emphasis = np.select([self.blocks == TOPIC, self.blocks == FACTS], [_TOPIC_WEIGHT, _FACT_WEIGHT], 1.0)

    def trial_matrix(self, trials: list[Encoded]) -> Any:
        """The terms of each trial."""
        return self._terms(trials)[: len(trials)]

    def criterion_matrix(self, trials: list[Encoded]) -> Any:
        """The terms of each criterion, and then its shape."""
        shapes = _SHAPE_WEIGHT * np.concatenate([own.criteria.shapes for own in trials])
        return sparse.hstack([self._terms(trials)[len(trials) :], sparse.csr_array(shapes)], format="csr")

    def trial_weights(self, weights: Array) -> torch.Tensor:
        """Weights for `trial_matrix` as one for each term."""
        return torch.from_numpy(weights * self.emphasis)

    def criterion_weights(self, weights: Array) -> tuple[torch.Tensor, torch.Tensor]:
        """Weights for `criterion_matrix` as those of the terms and of the shapes."""
        terms, shapes = np.split(weights, [len(self.emphasis)])
        return torch.from_numpy(terms * self.emphasis), torch.from_numpy(shapes * _SHAPE_WEIGHT)

    def _terms(self, trials: list[Encoded]) -> Any:
        batch = self.model.collate(trials)
        columns, values = self.model.vectorize(**batch)
        known = values != 0
        places = batch["rows"][known].numpy(), columns[known].numpy()
        cells = (values[known].numpy() * self.emphasis[places[1]], places)
        return sparse.csr_array(cells, shape=(len(batch["heads"]), len(self.emphasis)))


def make_design(rows: Any, *, seed: int = 0) -> tuple[Design, Vocabulary]:
    """The matrices of a dataset split."""
    random = np.random.default_rng(seed)
    bare, full, partial, edited, added = [], [], [], [], []
    for row in rows.select_columns([*TRIAL_FIELDS, "label", "versions"]):
        trial, fates = Trial.from_row(row), Fates.of(row)
        encoded, words = Encoded.of(trial, fates.criteria), Words.of(fates.criteria)
        full.append(encoded)
        bare.append(encoded._replace(trial=trial_terms(Trial(), words)))
        partial.append(encoded._replace(trial=trial_terms(_drop_some_metadata(trial, random), words)))
        edited.append(fates.edited)
        added.append(fates.added)
    vocabulary = Vocabulary(full)
    design = Design(
        text=vocabulary.trial_matrix(bare),
        full=vocabulary.trial_matrix(full),
        partial=vocabulary.trial_matrix(partial),
        criteria=vocabulary.criterion_matrix(full),
        owners=np.repeat(np.arange(len(edited)), [len(own) for own in edited]),
        edited=np.concatenate(edited).astype(bool),
        added=np.array(added),
        amended=np.array(rows["label"][:], dtype=bool),
        outcomes=Outcomes.of(rows),
    )
    return design, vocabulary


def _drop_some_metadata(trial: Trial, random: np.random.Generator) -> Trial:
    share = random.random()
    return replace(trial, **{name: getattr(Trial(), name) for name in METADATA_FIELDS if random.random() < share})
