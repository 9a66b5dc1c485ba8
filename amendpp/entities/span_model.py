"""A tagger that scores every span of a criterion, as a Transformers model."""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForTokenClassification, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import TokenClassifierOutput

from amendpp.modeling.encoders import encoder_from


class SpanTaggerConfig(PreTrainedConfig):
    """`encoder` is the encoder's own config. A span has at most `max_width` tokens."""

    model_type = "amendpp-spans"

    encoder: dict[str, Any] | None = None
    max_width: int = 32
    span_size: int = 256


class SpanTagger(PreTrainedModel):
    """Sorts spans into no entity, an outermost entity of each type, and a nested one of each type.

    While it trains it also gives each token a BIO tag, of which there are as many. Nearly every span is no entity, so
    the tags are what teaches the encoder at first.
    """

    config_class = SpanTaggerConfig
    _no_split_modules: ClassVar = ["SpanTagger"]

    def __init__(self, config: SpanTaggerConfig) -> None:
        super().__init__(config)
        self.encoder = encoder_from(config.encoder)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None
        width = self.encoder.config.hidden_size
        self.first = nn.Linear(width, config.span_size)
        self.last = nn.Linear(width, config.span_size)
        self.width = nn.Embedding(config.max_width, config.span_size)
        self.inside = nn.Linear(width, config.num_labels)
        self.classifier = nn.Linear(config.span_size, config.num_labels)
        self.tags = nn.Linear(width, config.num_labels)
        self.post_init()

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, firsts: Tensor, lasts: Tensor
    ) -> TokenClassifierOutput:
        """Logits for each span, and then for each token. `firsts` and `lasts` count tokens through the padded batch."""
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        flat, widths = states.flatten(end_dim=1), lasts - firsts
        ends = self.first(flat).index_select(0, firsts) + self.last(flat).index_select(0, lasts)
        votes = self.inside(states).float()
        through, before = (sums.flatten(end_dim=1) for sums in (votes.cumsum(1), votes.cumsum(1) - votes))
        mean_vote = (through.index_select(0, lasts) - before.index_select(0, firsts)) / (widths[:, None] + 1)
        logits = self.classifier((ends + self.width.weight.to(ends.dtype).index_select(0, widths)).relu()) + mean_vote
        return TokenClassifierOutput(logits=torch.cat([logits, self.tags(flat).float()]))


AutoConfig.register(SpanTaggerConfig.model_type, SpanTaggerConfig)
AutoModelForTokenClassification.register(SpanTaggerConfig, SpanTagger)
