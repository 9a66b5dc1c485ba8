"""One interface over the kinds of forecaster: encode a trial, and score a batch of them."""

from collections.abc import Sequence
from typing import Any

import torch

from amendpp.criteria import Criterion
from amendpp.errors import InputError
from amendpp.modeling.checkpoints import recorded
from amendpp.modeling.encoders import fast_precision
from amendpp.modeling.windows import run_windows
from amendpp.records import Trial
from amendpp.risk.features import Terms, criteria_terms, trial_terms
from amendpp.risk.frozen import FrozenForecaster, embed
from amendpp.risk.linear import LinearForecaster
from amendpp.risk.reading import Reader, Reading


class LinearScorer:
    """The linear forecaster, whose calibration is in its weights."""

    def __init__(self, model: LinearForecaster) -> None:
        self.model = model

    def encode(self, trial: Trial, criteria: Sequence[Criterion]) -> Terms:
        """A trial's terms."""
        return trial_terms(trial, criteria_terms(criteria))

    def logits(self, batch: list[Terms], device: torch.device) -> torch.Tensor:
        """The logit of each trial's risk."""
        inputs = {name: tensor.to(device) for name, tensor in self.model.collate(batch).items()}
        logits: torch.Tensor = self.model(**inputs).logits[:, 1]
        return logits


class EncoderScorer:
    """A frozen or fine-tuned encoder, with the reading and the calibration that its checkpoint records."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        if tokenizer is None:
            raise InputError("an encoder forecaster needs its tokenizer: load both from the checkpoint's folder")
        facts = recorded(model.config)
        self.model, self.pad_id = model, tokenizer.pad_token_id
        self.encode = Reader(Reading(**facts["reading"]), tokenizer)
        self.slope, self.intercept = facts.get("calibration", (1.0, 0.0))

    def logits(self, batch: list[list[list[int]]], device: torch.device) -> torch.Tensor:
        """The logit of each trial's risk."""
        frozen = isinstance(self.model, FrozenForecaster)
        with fast_precision(device):
            if frozen:
                outputs = embed(self.model.encoder, batch, self.pad_id, device)
            else:
                outputs = run_windows(lambda **inputs: self.model(**inputs).logits, batch, self.pad_id, device)
        logits: torch.Tensor = self.model.head(outputs) if frozen else outputs[:, 1] - outputs[:, 0]
        return logits * self.slope + self.intercept
