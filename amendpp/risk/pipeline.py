"""`pipeline("amendment-risk")`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from transformers import AutoModelForSequenceClassification

from amendpp.criteria import Criterion, check_criteria, parse_criteria
from amendpp.errors import InputError, shorten
from amendpp.evaluation.metrics import THRESHOLD
from amendpp.files import StrPath
from amendpp.modeling.checkpoints import recorded
from amendpp.modeling.pipeline import BatchPipeline
from amendpp.records import Trial, values
from amendpp.records.drafts import UnreadableDraftError
from amendpp.risk.linear import LABELS, LinearForecaster
from amendpp.risk.scorers import EncoderScorer, LinearScorer

TASK = "amendment-risk"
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

    def __init__(self, model: Any = None, **kwargs: Any) -> None:
        model = LinearForecaster.from_pretrained(DEFAULT_MODEL) if model is None else model
        self.base_rate: float | None = recorded(model.config).get("base_rate")
        if self.base_rate is None:
            raise InputError(f"{model.name_or_path or 'the model'} is not a forecaster: make one with `amendpp train`")
        super().__init__(model, **{"task": TASK} | kwargs)
        self.scorer: Any = (
            LinearScorer(model) if isinstance(model, LinearForecaster) else EncoderScorer(model, self.tokenizer)
        )

    @classmethod
    def from_pretrained(cls, model: StrPath | None = None, **kwargs: Any) -> Self:
        """Load a checkpoint folder or Hub repository, or the bundled model. Options are those of `pipeline`."""
        from transformers import pipeline

        try:
            loaded: Self = pipeline(TASK, model=str(model or DEFAULT_MODEL), pipeline_class=cls, **kwargs)
        except InputError:
            raise
        except (OSError, RuntimeError, ValueError) as error:
            cause = shorten(error, 200) if Path(model or "").exists() else "no such folder, nor a repository in reach"
            raise InputError(f"cannot load the model {str(model)!r}: {cause}") from None
        return loaded

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {"screen": options["screen"]} if "screen" in options else {}, {}, {}

    def preprocess(self, given: Any, screen: bool = True) -> _Draft:
        """Read, check and encode one input."""
        if isinstance(given, UnreadableDraftError):
            raise given
        if not isinstance(given, str | Mapping):
            raise InputError(f"expected criteria as text or in a dict, not {type(given).__name__}")
        row = {"eligibility_criteria": given} if isinstance(given, str) else given
        if "eligibility_criteria" not in row:
            raise InputError(f"no eligibility_criteria among the keys {shorten(', '.join(map(str, row)))}")
        trial = Trial.from_row(row)
        if not trial.eligibility_criteria or trial.eligibility_criteria.isspace():
            raise InputError("the criteria are empty")
        criteria = parse_criteria(trial.eligibility_criteria)
        if screen:
            check_criteria(criteria)
        return _Draft(trial, criteria, self.scorer.encode(trial, criteria))

    def _forward(self, inputs: dict[str, list[_Draft]]) -> Any:
        return self.scorer.logits([draft.encoded for draft in inputs["items"]], self.device).float().sigmoid()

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

    def reject(self, given: Any, error: InputError) -> dict[str, Any]:
        """The id, where there is one, and the cause."""
        name = given.get("nct_id") if isinstance(given, Mapping) else getattr(given, "draft_id", None)
        return {"id": values.identifier(name), "error": str(error)}


AmendmentClassifier.register(TASK, AutoModelForSequenceClassification, DEFAULT_MODEL)
