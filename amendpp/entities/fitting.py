"""Train a tagger on a split corpus."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from datasets import Dataset
from transformers import AutoModel, AutoModelForTokenClassification, set_seed

from amendpp.entities.corpus import spans_in
from amendpp.entities.heads import LOWEST_THRESHOLD, SpanHead, TagHead, label_names, targets
from amendpp.entities.reading import Window
from amendpp.entities.recipes import Recipe, checkpoint_of
from amendpp.entities.scoring import OVERALL, score_spans
from amendpp.entities.span_model import SpanTagger, SpanTaggerConfig
from amendpp.entities.tagger import Tagger
from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.modeling.checkpoints import public_name, record, recorded
from amendpp.modeling.encoders import load_encoder, settings_of, window_length
from amendpp.modeling.trainer import NO_DROPOUT, make_trainer, run_trainer, speed_settings, workspace_for


class Fit(NamedTuple):
    """A trained tagger, and the seconds that an epoch took."""

    tagger: Tagger
    tokenizer: Any
    seconds_per_epoch: float


def fit_tagger(
    train: Dataset,
    validation: Dataset,
    types: Sequence[str],
    encoder: StrPath,
    recipe: Recipe,
    folder: Path,
    primer: Dataset | None = None,
) -> Fit:
    """Train, resuming from a checkpoint in `folder`. A span tagger's threshold is chosen on `validation`.

    A `primer` is a model-labelled corpus, which is read once before `train`.
    """
    set_seed(recipe.seed)
    model, tokenizer = _untrained(checkpoint_of(encoder), types, recipe)
    length = min(
        recipe.max_length, window_length(model.encoder.config if recipe.spans else model.config, tokenizer, None)
    )
    facts = asdict(recipe) | {"encoder": public_name(checkpoint_of(encoder)), "max_length": length}
    record(model.config, trained_on=[*train["trial"][:], *validation["trial"][:]], tagging=facts)
    tagger = Tagger(model, tokenizer)

    def collate(batch: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        windows = [Window(row["ids"], row["starts"], [], row["opens"]) for row in batch]
        inputs = tagger.head.inputs(windows)
        if recipe.masking:
            plain = inputs["attention_mask"].bool() & ~torch.isin(inputs["input_ids"], special_ids)
            inputs["input_ids"][plain & (torch.rand(plain.shape) < recipe.masking)] = tokenizer.mask_token_id
        return inputs | {"labels": tagger.head.labels(windows, [row["targets"] for row in batch], inputs)}

    special_ids = torch.tensor(tokenizer.all_special_ids)
    stages = [(primer, replace(recipe, epochs=1, batch_size=2 * recipe.batch_size))] if primer else []
    workspace: Path | None = None
    for documents, plan in [*stages, (train, recipe)]:
        rows = training_rows(documents, tagger, types)
        workspace = workspace_for(folder, rows, plan, str(encoder), types, workspace and workspace.name)
        trainer = make_trainer(model, rows, collate, plan, workspace)
        run_trainer(trainer)
        model = trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False).eval()
    if recipe.spans:
        _choose_threshold(tagger, validation)
        record(model.config, trained_on=(), tagging=facts | {"threshold": tagger.threshold})
    return Fit(tagger, tokenizer, trainer.seconds_per_epoch)


def training_rows(documents: Dataset, tagger: Tagger, types: Sequence[str]) -> Dataset:
    """A row for each window, with its `targets`."""
    rows = []
    for document in documents:
        flat, nested = spans_in(document, "entities"), spans_in(document, "dropped")
        for window in tagger.read(document["text"]):
            tokens = {"ids": window.ids, "starts": window.starts, "opens": window.opens, "length": len(window)}
            rows.append(tokens | {"targets": targets(window, flat, nested, types)})
    if not any(row["targets"] for row in rows):
        raise InputError("the training trials hold no entities")
    return Dataset.from_list(rows)


def _untrained(checkpoint: str, types: Sequence[str], recipe: Recipe) -> tuple[Any, Any]:
    names = label_names(types, (SpanHead if recipe.spans else TagHead).marks)
    labels: dict[str, Any] = {
        "id2label": dict(enumerate(names)),
        "label2id": {name: at for at, name in enumerate(names)},
    }
    settings = NO_DROPOUT if recipe.masking else speed_settings()
    if not recipe.spans:
        return load_encoder(AutoModelForTokenClassification, checkpoint, **settings, **labels)
    encoder, tokenizer = load_encoder(AutoModel, checkpoint, **settings)
    model = SpanTagger(SpanTaggerConfig(encoder=settings_of(encoder), **labels))
    model.encoder.load_state_dict(encoder.state_dict(), strict=False)  # all but the pooler
    model.classifier.bias.data[0] = 6.0  # nearly every span is no entity
    record(model.config, **recorded(encoder.config) | {"trained_on": ()})
    return model, tokenizer


def _choose_threshold(tagger: Tagger, validation: Dataset) -> None:
    candidates = tagger.candidates([tagger.read(text) for text in validation["text"][:]])
    truths = [spans_in(row, "entities") for row in validation]

    def f1(threshold: float) -> float:
        tagger.threshold = threshold
        found = ([entity.span for entity in tagger.choose(own)] for own in candidates)
        return score_spans(truths, found)["strict"][OVERALL].f1

    tagger.threshold = max(np.arange(LOWEST_THRESHOLD, 0.75, 0.05).round(2).tolist(), key=f1)
