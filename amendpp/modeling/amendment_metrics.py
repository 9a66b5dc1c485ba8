"""The forecast metrics as a module of the `evaluate` library. It lives here because `evaluate` imports torch."""

from typing import Any

import datasets
import evaluate

from amendpp.evaluation import score


class AmendmentMetrics(evaluate.Metric):
    """`predictions` are risks and `references` are labels. Give `follow_up_days` to `compute` for banded AUROC."""

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": datasets.Value("float64"), "references": datasets.Value("int8")})
        return evaluate.MetricInfo(description="Metrics of an amendment forecast.", citation="", features=features)

    def _compute(
        self, predictions: Any, references: Any, follow_up_days: Any = None, resamples: int = 0
    ) -> dict[str, float]:
        estimates = score(list(references), list(predictions), follow_up_days, resamples=resamples)
        spreads = {f"{name}_std": estimate.std for name, estimate in estimates.items() if resamples}
        return {name: estimate.value for name, estimate in estimates.items()} | spreads
