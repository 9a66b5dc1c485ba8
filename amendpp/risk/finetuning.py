"""Fine-tune an encoder end to end. A trial's logits are the mean over its windows, and the model stays stock."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from sklearn.metrics import roc_auc_score
from transformers import Trainer

from amendpp.modeling.trainer import Schedule, make_trainer
from amendpp.modeling.windows import mean_by_owner, pad_windows


def training_rows(texts: list[list[list[int]]], targets: Any) -> Dataset:
    """Rows of a trial's windows and its probability of being amended."""
    return Dataset.from_dict({"windows": texts, "target": targets, "length": [len(own[0]) for own in texts]})


@contextmanager
def classifier_trainer(
    model: Any,
    rows: Dataset,
    validation: Dataset | None,
    pad_id: int,
    schedule: Schedule,
    workspace: Path,
    **options: Any,
) -> Iterator[Trainer]:
    """A Trainer that ends, given `validation`, with the weights of the epoch with the best validation AUROC."""
    owners = []

    def collate(batch: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        return pad_windows([window for row in batch for window in row["windows"]], pad_id) | {
            "owners": torch.tensor([owner for owner, row in enumerate(batch) for _ in row["windows"]]),
            "labels": torch.tensor([float(row["target"]) for row in batch]),
        }

    def take_owners(_: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        owners.append(kwargs["owners"])
        return args, {name: value for name, value in kwargs.items() if name != "owners"}

    def pool(_: Any, args: Any, output: Any) -> Any:
        output["logits"] = mean_by_owner(output["logits"], owners.pop())
        return output

    def auroc(predicted: Any) -> dict[str, float]:
        logits = predicted.predictions
        return {"auroc": roc_auc_score(predicted.label_ids >= 0.5, logits[:, 1] - logits[:, 0])}

    selection = {
        "eval_strategy": "epoch",
        "save_strategy": "epoch",
        "load_best_model_at_end": True,
        "metric_for_best_model": "auroc",
    }
    if validation:
        options |= {"arguments": selection, "eval_dataset": validation, "compute_metrics": auroc}
    with model.register_forward_pre_hook(take_owners, with_kwargs=True), model.register_forward_hook(pool):
        yield make_trainer(model, rows, collate, schedule, workspace, **options)
