"""`pipeline("amendment-risk")`."""

from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

import transformers.pipelines  # noqa: F401  (first, as it imports every pipeline of ours: see _register.py)
from transformers import AutoModelForSequenceClassification

from amendpp.criteria import Criterion, check_criteria, parse_criteria
from amendpp.criteria.leadins import list_numbers
from amendpp.errors import InputError
from amendpp.evaluation.metrics import THRESHOLD
from amendpp.modeling.checkpoints import recorded
from amendpp.modeling.pipeline import BatchPipeline, criteria_row
from amendpp.records import Trial
from amendpp.risk.linear import LABELS, LinearForecaster
from amendpp.risk.scorers import EncoderScorer, LinearScorer, Risks


@dataclass(slots=True)
class _Draft:
    trial: Trial
    criteria: list[Criterion]
    encoded: Any
    found_under: str | None
    explain: bool

    def __len__(self) -> int:
        return len(self.trial.eligibility_criteria or "")


class AmendmentClassifier(BatchPipeline):
    """Forecasts whether eligibility criteria will be substantively amended during the trial's life.

    An input is the criteria as text, or a dict with `eligibility_criteria` and any other fields of `Trial`. A result
    has `id`, `label`, its probability `score`, `risk`, the `base_rate` to set it beside, the `addition_risk` of a new
    criterion, and the `criteria` as read, each with its own `risk` of being modified or removed.

    With `explain=True` it also has `reasons` and the rates of `comparable` trials, and each criterion has its
    `reasons`, its `kind`, the `history` of that kind, and the `heading`, `label` and `level` to list it by.

    Text that is not criteria is refused. Pass `screen=False` to score it all the same, as evaluation must.
    """

    task_name = "amendment-risk"
    default_model = Path(__file__).with_name("default_model")
    option_names = ("screen", "explain")

    def __init__(self, model: Any = None, **kwargs: Any) -> None:
        model = LinearForecaster.from_pretrained(self.default_model) if model is None else model
        self.base_rate: float | None = recorded(model.config).get("base_rate")
        if self.base_rate is None:
            raise InputError(f"{model.name_or_path or 'the model'} is not a forecaster: make one with `amendpp train`")
        super().__init__(model, **{"task": self.task_name} | kwargs)
        self.scorer: Any = (
            LinearScorer(model) if isinstance(model, LinearForecaster) else EncoderScorer(model, self.tokenizer)
        )

    def preprocess(self, given: Any, screen: bool = True, explain: bool = False) -> _Draft:
        """Read, check and encode one input."""
        trial = Trial.from_row(row := criteria_row(given))
        if not trial.eligibility_criteria or trial.eligibility_criteria.isspace():
            raise InputError("the criteria are empty")
        criteria = parse_criteria(trial.eligibility_criteria)
        if screen:
            check_criteria(criteria)
        return _Draft(trial, criteria, self.scorer.encode(trial, criteria), row.get("found_under"), explain)

    def _forward(self, inputs: dict[str, list[_Draft]]) -> Any:
        return self.scorer([draft.encoded for draft in inputs["items"]], self.device)

    def postprocess(self, scored: tuple[_Draft, Risks]) -> dict[str, Any]:
        """One result."""
        draft, risks = scored
        amended = risks.trial >= THRESHOLD
        result = {
            "id": draft.trial.nct_id,
            "label": LABELS[amended],
            "score": risks.trial if amended else 1 - risks.trial,
            "risk": risks.trial,
            "base_rate": self.base_rate,
            "addition_risk": risks.addition,
            "criteria": [
                {
                    "text": item.text,
                    "section": item.section,
                    "start": item.start,
                    "end": item.end,
                    "depth": item.depth,
                    "risk": risk,
                }
                for item, risk in zip(draft.criteria, risks.criteria or repeat(None), strict=False)
            ],
        }
        if draft.found_under:
            result["found_under"] = draft.found_under
        return self._explained(result, draft) if draft.explain else result

    def _explained(self, result: dict[str, Any], draft: _Draft) -> dict[str, Any]:
        from amendpp.risk.evidence import comparable
        from amendpp.risk.kinds import kind_of
        from amendpp.risk.reasons import explain

        evidence = recorded(self.model.config).get("evidence")
        linear = isinstance(self.model, LinearForecaster)
        reasons, of_criteria = (
            explain(self.model, draft.trial, draft.criteria) if linear else ([], [[] for _ in draft.criteria])
        )
        for criterion, parsed, (label, level), own in zip(
            result["criteria"], draft.criteria, list_numbers(draft.criteria), of_criteria, strict=True
        ):
            kind = kind_of(criterion["text"])
            criterion |= {"heading": parsed.heading, "label": label, "level": level}
            history = evidence and evidence["kinds"].get(kind)
            criterion |= {"reasons": own, "kind": kind, "history": history and dict(history)}
        return result | {"reasons": reasons, "comparable": comparable(evidence, draft.trial) if evidence else []}


AmendmentClassifier.register(AutoModelForSequenceClassification)
