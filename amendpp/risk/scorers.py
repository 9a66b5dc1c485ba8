"""One interface over the kinds of forecaster: encode a trial, and score a batch of them."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import torch

from amendpp.errors import InputError
from amendpp.modeling.checkpoints import recorded
from amendpp.modeling.encoders import fast_precision
from amendpp.modeling.windows import run_windows
from amendpp.risk.frozen import FrozenForecaster, embed
from amendpp.risk.linear import Encoded, LinearForecaster
from amendpp.risk.reading import Reader, Reading


@dataclass(slots=True)
class Risks:
    """The probabilities of an amendment, of one that adds a criterion, and of one that edits each criterion."""

    trial: float
    addition: float | None = None
    criteria: list[float] | None = None


class LinearScorer:
    """The linear forecaster, whose calibration is in its weights."""

    def __init__(self, model: LinearForecaster) -> None:
        self.model = model
        self.encode = Encoded.of

    def __call__(self, batch: list[Encoded], device: torch.device) -> list[Risks]:
        """The risks of each trial."""
        inputs = {name: tensor.to(device) for name, tensor in self.model.collate(batch).items()}
        output = self.model(**inputs)
        risks = output.logits[:, 1].sigmoid()
        edits = iter((output.edits * risks[inputs["owners"]]).tolist())
        return [
            Risks(risk, addition, list(islice(edits, len(own.criteria.shapes))))
            for own, risk, addition in zip(batch, risks.tolist(), (output.additions * risks).tolist(), strict=True)
        ]


class EncoderScorer:
    """A frozen or fine-tuned encoder, with the reading and the calibration that its checkpoint records."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        if tokenizer is None:
            raise InputError("an encoder forecaster needs its tokenizer: load both from the checkpoint's folder")
        facts = recorded(model.config)
        self.model, self.pad_id = model, tokenizer.pad_token_id
        self.encode = Reader(Reading(**facts["reading"]), tokenizer)
        self.slope, self.intercept = facts.get("calibration", (1.0, 0.0))

    def __call__(self, batch: list[list[list[int]]], device: torch.device) -> list[Risks]:
        """The risk of each trial."""
        frozen = isinstance(self.model, FrozenForecaster)
        with fast_precision(device):
            if frozen:
                outputs = embed(self.model.encoder, batch, self.pad_id, device)
            else:
                outputs = run_windows(lambda **inputs: self.model(**inputs).logits, batch, self.pad_id, device)
        logits: torch.Tensor = self.model.head(outputs) if frozen else outputs[:, 1] - outputs[:, 0]
        return [Risks(risk) for risk in (logits.float() * self.slope + self.intercept).sigmoid().tolist()]
