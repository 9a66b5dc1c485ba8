"""The default forecaster: logistic regressions over hashed terms, as a Transformers model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedConfig, PreTrainedModel
from transformers.utils import ModelOutput

from amendpp.criteria import Criterion
from amendpp.records import Trial
from amendpp.risk.criterion_features import SHAPES, CriterionTerms, criterion_terms
from amendpp.risk.features import CRITERIA, FACTS, Terms, Words, trial_terms

LABELS = {0: "unchanged", 1: "amended"}
HEADS = TEXT, METADATA, ADDITION, CRITERION = range(4)
"""The sets of weights. Two give the trial's risk, from text alone and with metadata, each calibrated on its own kind of
input. The others give the chances that an amendment, if there is one, adds a criterion and edits a given one."""


class Encoded(NamedTuple):
    """All that the model reads of one trial."""

    trial: Terms
    criteria: CriterionTerms

    @classmethod
    def of(cls, trial: Trial, criteria: Sequence[Criterion]) -> "Encoded":
        """Read a trial and its parsed criteria."""
        words = Words.of(criteria)
        return cls(trial_terms(trial, words), criterion_terms(criteria, words))


@dataclass
class ForecasterOutput(ModelOutput):
    """`logits` for "unchanged" and "amended" and, given an amendment, the chances of `additions` and of `edits`."""

    logits: Any = None
    additions: Any = None
    edits: Any = None


class LinearForecasterConfig(PreTrainedConfig):
    """`term_count` is the size of the vocabulary."""

    model_type = "amendpp-linear"

    term_count: int = 1


class LinearForecaster(PreTrainedModel):
    """Scores `Encoded` trials. The vocabulary holds sorted hashes, so a checkpoint carries no training text."""

    config_class = LinearForecasterConfig
    main_input_name = "keys"
    _keep_in_fp32_modules_strict: ClassVar = ["scale", "weight", "bias", "shape_weight", "change_weight"]
    _no_split_modules: ClassVar = ["LinearForecaster"]
    vocabulary: Tensor

    def __init__(self, config: LinearForecasterConfig) -> None:
        super().__init__(config)
        self.register_buffer("vocabulary", torch.zeros(config.term_count, dtype=torch.int32))
        self.scale = nn.Parameter(torch.zeros(config.term_count), requires_grad=False)
        self.weight = nn.Parameter(torch.zeros(config.term_count, len(HEADS)), requires_grad=False)
        self.bias = nn.Parameter(torch.zeros(len(HEADS)), requires_grad=False)
        self.shape_weight = nn.Parameter(torch.zeros(len(SHAPES)), requires_grad=False)
        self.change_weight = nn.Parameter(torch.zeros(2), requires_grad=False)
        self.post_init()

    @staticmethod
    def collate(batch: Sequence[Encoded]) -> dict[str, Tensor]:
        """Lay all terms end to end. `rows` says whose each is: the trials are numbered first, and then the criteria."""
        trials, criteria = zip(*batch, strict=True)
        sizes = [len(own.shapes) for own in criteria]
        firsts = np.cumsum([len(batch), *sizes[:-1]])
        arrays = {
            "keys": [terms.keys for terms in (*trials, *criteria)],
            "values": [terms.values for terms in (*trials, *criteria)],
            "blocks": [*(terms.blocks for terms in trials), np.full(sum(len(own.keys) for own in criteria), CRITERIA)],
            "rows": [
                np.repeat(np.arange(len(batch)), [len(terms.keys) for terms in trials]),
                *(own.owners + first for own, first in zip(criteria, firsts, strict=True)),
            ],
            "heads": [[METADATA if terms.has_metadata else TEXT for terms in trials], np.full(sum(sizes), CRITERION)],
            "shapes": [own.shapes for own in criteria],
            "owners": [np.repeat(np.arange(len(batch)), sizes)],
        }
        return {name: torch.from_numpy(np.concatenate(parts)) for name, parts in arrays.items()}

    def find(self, keys: Tensor) -> tuple[Tensor, Tensor]:
        """Each term's column, and whether it is known at all."""
        columns = torch.searchsorted(self.vocabulary, keys).clamp_(max=len(self.vocabulary) - 1)
        return columns, self.vocabulary[columns] == keys

    def vectorize(
        self, keys: Tensor, values: Tensor, blocks: Tensor, rows: Tensor, heads: Tensor, **_: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each term's column and final value: scaled by rarity, normalised within its block, and 0 if unknown."""
        columns, known = self.find(keys)
        values = values * self.scale[columns] * known
        bags = rows * (FACTS + 1) + blocks
        norms = values.new_zeros(len(heads) * (FACTS + 1)).index_add_(0, bags, values**2).sqrt_().clamp_(min=1e-9)
        return columns, torch.where(blocks == FACTS, values, values / norms[bags])

    def forward(self, **batch: Any) -> ForecasterOutput:
        """Score the output of `collate`."""
        columns, values = self.vectorize(**batch)
        rows, heads, owners = batch["rows"], batch["heads"], batch["owners"]
        trials = len(heads) - len(owners)
        own = self.bias[heads].index_add(0, rows, values * self.weight[columns, heads[rows]])
        added = self.bias[ADDITION].expand(len(heads)).index_add(0, rows, values * self.weight[columns, ADDITION])
        additions, edits = added[:trials].sigmoid(), (own[trials:] + batch["shapes"] @ self.shape_weight).sigmoid()
        logit = own[:trials] + self.change_weight[heads[:trials]] * expected_changes(additions, edits, owners)
        return ForecasterOutput(torch.stack([torch.zeros_like(logit), logit], dim=1), additions, edits)


def expected_changes(additions: Tensor, edits: Tensor, owners: Tensor) -> Tensor:
    """How many changes an amendment of each trial would make, on a log scale that is 0 for a usual trial."""
    return ((additions.index_add(0, owners, edits) + 1) / 4).log()


AutoConfig.register(LinearForecasterConfig.model_type, LinearForecasterConfig)
AutoModelForSequenceClassification.register(LinearForecasterConfig, LinearForecaster)
