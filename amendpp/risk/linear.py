"""The default forecaster: logistic regression over hashed terms, as a Transformers model."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

from amendpp.risk.features import FACTS, Terms

LABELS = {0: "unchanged", 1: "amended"}
HEADS = 2
"""One set of weights for text alone and one for text with metadata, each calibrated on its own kind of input."""


class LinearForecasterConfig(PreTrainedConfig):
    """`term_count` is the size of the vocabulary."""

    model_type = "amendpp-linear"

    term_count: int = 1


class LinearForecaster(PreTrainedModel):
    """Scores sparse `Terms`. The vocabulary holds sorted hashes, so a checkpoint carries no training text."""

    config_class = LinearForecasterConfig
    main_input_name = "keys"
    _keep_in_fp32_modules_strict: ClassVar = ["scale", "weight", "bias"]
    _no_split_modules: ClassVar = ["LinearForecaster"]
    vocabulary: Tensor

    def __init__(self, config: LinearForecasterConfig) -> None:
        super().__init__(config)
        self.register_buffer("vocabulary", torch.zeros(config.term_count, dtype=torch.int32))
        self.scale = nn.Parameter(torch.zeros(config.term_count), requires_grad=False)
        self.weight = nn.Parameter(torch.zeros(config.term_count, HEADS), requires_grad=False)
        self.bias = nn.Parameter(torch.zeros(HEADS), requires_grad=False)
        self.post_init()

    @staticmethod
    def collate(batch: Sequence[Terms]) -> dict[str, Tensor]:
        """Lay the terms of several trials end to end. `rows` says whose each is."""
        arrays = {
            "keys": np.concatenate([terms.keys for terms in batch]),
            "values": np.concatenate([terms.values for terms in batch]),
            "blocks": np.concatenate([terms.blocks for terms in batch]),
            "rows": np.repeat(np.arange(len(batch)), [len(terms.keys) for terms in batch]),
            "heads": np.array([terms.has_metadata for terms in batch], dtype=np.int64),
        }
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def vectorize(
        self, keys: Tensor, values: Tensor, blocks: Tensor, rows: Tensor, heads: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each term's column and final value: scaled by rarity, normalised within its block, and 0 if unknown."""
        columns = torch.searchsorted(self.vocabulary, keys).clamp_(max=len(self.vocabulary) - 1)
        values = values * self.scale[columns] * (self.vocabulary[columns] == keys)
        bags = rows * (FACTS + 1) + blocks
        norms = values.new_zeros(len(heads) * (FACTS + 1)).index_add_(0, bags, values**2).sqrt_().clamp_(min=1e-9)
        return columns, torch.where(blocks == FACTS, values, values / norms[bags])

    def forward(self, **batch: Any) -> SequenceClassifierOutput:
        """Logits for "unchanged" and "amended", from the output of `collate`."""
        columns, values = self.vectorize(**batch)
        rows, heads = batch["rows"], batch["heads"]
        logit = self.bias[heads].index_add(0, rows, values * self.weight[columns, heads[rows]])
        return SequenceClassifierOutput(logits=torch.stack([torch.zeros_like(logit), logit], dim=1))


AutoConfig.register(LinearForecasterConfig.model_type, LinearForecasterConfig)
AutoModelForSequenceClassification.register(LinearForecasterConfig, LinearForecaster)
