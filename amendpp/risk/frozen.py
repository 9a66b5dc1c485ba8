"""A frozen encoder with logistic regression or a random forest on its mean embedding, as a Transformers model."""

from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedConfig, PreTrainedModel

from amendpp.modeling.encoders import encoder_from
from amendpp.modeling.windows import run_windows


class FrozenForecasterConfig(PreTrainedConfig):
    """`encoder` is the encoder's own config. With no `trees`, the head is linear."""

    model_type = "amendpp-frozen"

    encoder: dict[str, Any] | None = None
    trees: int = 0
    nodes: int = 0
    depth: int = 0


class Head(nn.Module):
    """Embeddings to logits. Trees are rows of nodes, and a leaf is its own child, so all walk for `depth` steps."""

    feature: Tensor
    branches: Tensor

    def __init__(self, config: FrozenForecasterConfig, width: int) -> None:
        super().__init__()
        self.depth = config.depth
        self.weight = nn.Parameter(torch.zeros(width + 1), requires_grad=False)
        self.threshold = nn.Parameter(torch.zeros(config.trees, config.nodes), requires_grad=False)
        self.share = nn.Parameter(torch.zeros(config.trees, config.nodes), requires_grad=False)
        self.register_buffer("feature", torch.zeros(config.trees, config.nodes, dtype=torch.int32))
        self.register_buffer("branches", torch.zeros(config.trees, config.nodes, 2, dtype=torch.int32))

    def forward(self, embeddings: Tensor) -> Tensor:
        """The logit of "amended" for each row."""
        if not len(self.share):
            return embeddings @ self.weight[:-1] + self.weight[-1]
        trees = torch.arange(len(self.share), device=embeddings.device)
        nodes = trees.new_zeros(len(embeddings), len(trees))
        for _ in range(self.depth):
            right = embeddings.gather(1, self.feature[trees, nodes].long()) > self.threshold[trees, nodes]
            nodes = self.branches[trees, nodes, right.long()].long()
        return self.share[trees, nodes].mean(dim=1).logit(eps=1e-6)


class FrozenForecaster(PreTrainedModel):
    """The paper's two frozen baselines."""

    config_class = FrozenForecasterConfig
    _keep_in_fp32_modules_strict: ClassVar = ["head"]  # bf16 would move the trees' thresholds
    _no_split_modules: ClassVar = ["Head"]

    def __init__(self, config: FrozenForecasterConfig) -> None:
        super().__init__(config)
        self.encoder = encoder_from(config.encoder)
        self.head = Head(config, self.encoder.config.hidden_size)
        self.post_init()


def embed(encoder: Any, texts: list[list[list[int]]], pad_id: int, device: torch.device) -> Tensor:
    """The mean of the last hidden states over all the windows of each text."""
    return run_windows(partial(_mean_state, encoder), texts, pad_id, device)


def _mean_state(encoder: Any, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
    states = encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state.float()
    mask = attention_mask.to(states.device)[..., None]
    return (states * mask).sum(dim=1) / mask.sum(dim=1)


AutoConfig.register(FrozenForecasterConfig.model_type, FrozenForecasterConfig)
AutoModelForSequenceClassification.register(FrozenForecasterConfig, FrozenForecaster)
