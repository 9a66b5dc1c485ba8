"""Score a checkpoint on a split that it has not seen."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from datasets import Dataset, DatasetDict
from numpy.typing import ArrayLike

from amendpp.dataset.loading import load
from amendpp.errors import InputError
from amendpp.evaluation import Estimate, calibration_bins, score
from amendpp.evaluation.metrics import BAND_EDGES, require_both_classes
from amendpp.evaluation.ranking import score_criteria
from amendpp.files import StrPath
from amendpp.modeling.checkpoints import check_unseen
from amendpp.modeling.sharding import processes, sharded
from amendpp.records.types import TRIAL_FIELDS
from amendpp.risk.fates import Fates
from amendpp.risk.pipeline import AmendmentClassifier


class Evaluation(NamedTuple):
    """Metrics with their intervals, and the calibration bins of the trials followed beyond four years."""

    trials: int
    amended: int
    metrics: dict[str, Estimate]
    calibration: list[dict[str, float]]

    @classmethod
    def of(
        cls, rows: Dataset, risks: ArrayLike, criterion_risks: Sequence[Any] = (), *, resamples: int = 1000
    ) -> "Evaluation":
        """Score `risks` against the labels of `rows`, and any `criterion_risks` against their edits."""
        labels, days = np.array(rows["label"][:]), np.array(rows["follow_up_days"][:])
        long = days > BAND_EDGES[-1]
        bins = calibration_bins(labels[long], np.asarray(risks)[long])
        metrics = score(labels, risks, days, resamples=resamples)
        if len(criterion_risks):
            edited = [
                Fates.of(row).edited for row in rows.select_columns(["eligibility_criteria", "label", "versions"])
            ]
            metrics |= score_criteria(edited, criterion_risks, long, resamples=resamples)
        return cls(len(labels), int(labels.sum()), metrics, bins)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        return self._asdict() | {"metrics": {name: estimate._asdict() for name, estimate in self.metrics.items()}}


def evaluate(
    model: StrPath | AmendmentClassifier | None = None,
    dataset: str | DatasetDict = "amendpp",
    config: str = "amend_llm",
    *,
    split: str = "test",
    text_only: bool = False,
    resamples: int = 1000,
) -> Evaluation:
    """Score `model` on a split, with its metadata or on the text alone.

    Raises:
        InputError: If the model was trained on any trial of the split.
    """
    rows = load(dataset, config, splits=(split,))[split]
    require_both_classes(rows["label"][:], f"the {split} split")
    classifier = (
        model
        if isinstance(model, AmendmentClassifier)
        else AmendmentClassifier.from_pretrained(model, device=processes().device)
    )
    return Evaluation.of(rows, *held_out_risks(classifier, rows, text_only=text_only), resamples=resamples)


def held_out_risks(
    classifier: AmendmentClassifier, rows: Dataset, *, text_only: bool = False
) -> tuple[list[float], list[list[float]]]:
    """The risk of every row and, if the model gives them, of its criteria.

    Placeholder texts are scored too, so that all models face the same trials.
    """
    check_unseen(classifier.model.config, rows["nct_id"][:])
    columns = ["nct_id", "eligibility_criteria"] if text_only else list(TRIAL_FIELDS)
    risks, criterion_risks = [], []
    for result in sharded(partial(classifier, screen=False), rows.select_columns(columns)):
        if "error" in result:
            raise InputError(f"{result['id']}: {result['error']}")
        risks.append(result["risk"])
        if result["addition_risk"] is not None:
            criterion_risks.append([criterion["risk"] for criterion in result["criteria"]])
    return risks, criterion_risks
