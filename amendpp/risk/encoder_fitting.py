"""Train the paper's forecasters: a frozen encoder with either head, or a fine-tuned one."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import DatasetDict
from transformers import AutoModel, AutoModelForSequenceClassification, set_seed

from amendpp.errors import InputError
from amendpp.evaluation.metrics import require_both_classes
from amendpp.files import StrPath
from amendpp.modeling.checkpoints import check_unseen, public_name, record
from amendpp.modeling.encoders import DEFAULT_ENCODER, load_encoder, window_length
from amendpp.modeling.trainer import Schedule, run_trainer, speed_settings, workspace_for
from amendpp.risk.censoring import Outcomes, calibrate
from amendpp.risk.finetuning import classifier_trainer, training_rows
from amendpp.risk.heads import cached_embeddings, fit_head
from amendpp.risk.linear import LABELS
from amendpp.risk.reading import PAPER_FIELDS, Reader, Reading

KINDS = ("logistic", "forest", "fine-tuned")


@dataclass(frozen=True, kw_only=True)
class EncoderRecipe:
    """An encoder forecaster. The defaults are the paper's, where it states them.

    Attributes:
        kind: "logistic" or "forest" on the frozen encoder, or "fine-tuned".
        encoder: By name or folder, such as one from `pretrain`.
        fields: The metadata that is read before the criteria.
        max_length: Tokens in a window. By default, the model's limit.
        truncate: Read only each text's first window.
        paper: Raw text, truncation, the model's own dropout and no calibration.
        schedule: For fine-tuning.
    """

    kind: str
    encoder: StrPath = DEFAULT_ENCODER
    fields: Sequence[str] = PAPER_FIELDS
    max_length: int | None = None
    truncate: bool = False
    paper: bool = False
    schedule: Schedule = Schedule(epochs=10, learning_rate=2e-5)  # noqa: RUF009 - it is frozen

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"the kind {self.kind!r} is not one of linear, {', '.join(KINDS)}")


def fit_encoder(recipe: EncoderRecipe, splits: DatasetDict, output: Path) -> tuple[Any, Any]:
    """Fit on the training split, and select and calibrate on the validation split. Returns the model and tokenizer."""
    train, validation = splits["train"], splits["validation"]
    for name in ("train", "validation"):
        require_both_classes(splits[name]["label"][:], f"the {name} split")
    set_seed(recipe.schedule.seed)
    if recipe.kind == "fine-tuned":
        labels = {"id2label": LABELS, "label2id": {name: number for number, name in LABELS.items()}}
        model, tokenizer = load_encoder(
            AutoModelForSequenceClassification, recipe.encoder, **labels, **{} if recipe.paper else speed_settings()
        )
    else:
        model, tokenizer = load_encoder(AutoModel, recipe.encoder)
    if "test" in splits:  # an encoder from `pretrain` may have seen them; better to learn so now than after training
        check_unseen(model.config, splits["test"]["nct_id"][:])
    reading = Reading(
        list(recipe.fields), window_length(model.config, tokenizer, recipe.max_length), recipe.truncate, recipe.paper
    )
    reader, pad_id = Reader(reading, tokenizer), tokenizer.pad_token_id
    texts = [reader.read_split(rows) for rows in (train, validation)]

    if recipe.kind == "fine-tuned":
        fitted, held_out = (
            training_rows(own, rows["label_probability"][:])
            for own, rows in zip(texts, (train, validation), strict=True)
        )
        workspace = workspace_for(output, fitted, recipe.schedule, recipe.encoder)
        with classifier_trainer(model, fitted, held_out, pad_id, recipe.schedule, workspace) as trainer:
            run_trainer(trainer)
            logits = trainer.predict(held_out).predictions
        model = trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False).eval()
        scores, settings = logits[:, 1] - logits[:, 0], asdict(recipe.schedule)
    else:
        first, second = (
            (cached_embeddings(model, own, pad_id), rows["label"][:])
            for own, rows in zip(texts, (train, validation), strict=True)
        )
        model, settings = fit_head(model, recipe.kind, first, second, seed=recipe.schedule.seed)
        scores = model.head(torch.from_numpy(second[0])).numpy()

    outcomes = Outcomes.of(validation)
    record(
        model.config,
        trained_on=[*train["nct_id"][:], *validation["nct_id"][:]],
        training={"kind": recipe.kind, "encoder": public_name(recipe.encoder), "settings": settings},
        reading=asdict(reading),
        calibration=[1.0, 0.0]
        if recipe.paper
        else list(map(float, calibrate(np.asarray(scores, dtype=float), outcomes))),
        base_rate=round(float(Outcomes.of(train).target.mean()) if recipe.paper else outcomes.base_rate, 4),
    )
    return model, tokenizer
