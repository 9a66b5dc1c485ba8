"""`pipeline("amendment-risk")`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers.pipelines  # noqa: F401  (first, as it imports every pipeline of ours: see _register.py)
from transformers import AutoModelForSequenceClassification

from amendpp.criteria import Criterion, check_criteria, parse_criteria
from amendpp.errors import InputError
from amendpp.evaluation.metrics import THRESHOLD
from amendpp.modeling.checkpoints import recorded
from amendpp.modeling.pipeline import BatchPipeline, criteria_row
from amendpp.records import Trial
from amendpp.risk.linear import LABELS, LinearForecaster
from amendpp.risk.scorers import EncoderScorer, LinearScorer

DEFAULT_MODEL = Path(__file__).with_name("default_model")


@dataclass(slots=True)
class _Draft:
    trial: Trial
    criteria: list[Criterion]
    encoded: Any

    def __len__(self) -> int:
        return len(self.trial.eligibility_criteria or "")


class AmendmentClassifier(BatchPipeline):
    """Forecasts whether eligibility criteria will be substantively amended during the trial's life.

    An input is the criteria as text, or a dict with `eligibility_criteria` and any other fields of `Trial`. A result
    has `id`, `label`, its probability `score`, `risk`, the `base_rate` to set it beside, and the `criteria` as read.

    Text that is not criteria is refused. Pass `screen=False` to score it all the same, as evaluation must.
    """

    task_name = "amendment-risk"
    default_model = DEFAULT_MODEL

    def __init__(self, model: Any = None, **kwargs: Any) -> None:
        model = LinearForecaster.from_pretrained(DEFAULT_MODEL) if model is None else model
        self.base_rate: float | None = recorded(model.config).get("base_rate")
        if self.base_rate is None:
            raise InputError(f"{model.name_or_path or 'the model'} is not a forecaster: make one with `amendpp train`")
        super().__init__(model, **{"task": self.task_name} | kwargs)
        self.scorer: Any = (
            LinearScorer(model) if isinstance(model, LinearForecaster) else EncoderScorer(model, self.tokenizer)
        )

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {"screen": options["screen"]} if "screen" in options else {}, {}, {}

    def preprocess(self, given: Any, screen: bool = True) -> _Draft:
        """Read, check and encode one input."""
        trial = Trial.from_row(criteria_row(given))
        if not trial.eligibility_criteria or trial.eligibility_criteria.isspace():
            raise InputError("the criteria are empty")
        criteria = parse_criteria(trial.eligibility_criteria)
        if screen:
            check_criteria(criteria)
        return _Draft(trial, criteria, self.scorer.encode(trial, criteria))

    def _forward(self, inputs: dict[str, list[_Draft]]) -> Any:
        return self.scorer.logits([draft.encoded for draft in inputs["items"]], self.device).float().sigmoid().tolist()

    def postprocess(self, scored: tuple[_Draft, float]) -> dict[str, Any]:
        """One result."""
        draft, risk = scored
        amended = risk >= THRESHOLD
        return {
            "id": draft.trial.nct_id,
            "label": LABELS[amended],
            "score": risk if amended else 1 - risk,
            "risk": risk,
            "base_rate": self.base_rate,
            "criteria": [
                {
                    "text": item.text,
                    "section": item.section,
                    "start": item.start,
                    "end": item.end,
                    "depth": item.depth,
                    "risk": None,
                }
                for item in draft.criteria
            ],
        }


AmendmentClassifier.register(AutoModelForSequenceClassification)
