"""Adapt a general encoder to eligibility criteria before it learns to tag: a vocabulary and masked-word training."""

import random
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import AutoModelForMaskedLM, set_seed

from amendpp.camlm.pretraining import masked_lm_trainer, standard_masking
from amendpp.criteria.passages import Passage
from amendpp.entities.reading import Reader
from amendpp.entities.recipes import checkpoint_of
from amendpp.entities.unlabelled import distinct_criteria
from amendpp.entities.vocabulary import refit_vocabulary
from amendpp.files import StrPath
from amendpp.hub.cards import render_card
from amendpp.modeling.checkpoints import check_output, public_name, record, save
from amendpp.modeling.encoders import load_encoder, window_length
from amendpp.modeling.trainer import NO_DROPOUT, Schedule, clear_workspaces, run_trainer, workspace_for

_WINDOW = 96
_MASKED_SHARE = 0.25
_SCHEDULE: dict[str, Any] = {"epochs": 1, "learning_rate": 1e-4, "batch_size": 24}


def adapt(
    output: StrPath,
    texts: StrPath,
    *,
    encoder: StrPath,
    without: Collection[str] = (),
    vocabulary_size: int | None = None,
    max_tokens: int | None = None,
    **schedule: Any,
) -> float:
    """Train an encoder on unlabelled criteria, save it as a stock masked language model, and return its mean loss.

    A criterion that several trials share is read once. A run that was stopped resumes when it is called again.

    Args:
        output: The checkpoint's folder.
        texts: A table or folder of trials, as `amendpp predict` reads them.
        encoder: The encoder to start from.
        without: The ids of trials to leave out, such as those that a tagger will be measured on.
        vocabulary_size: Replace the vocabulary by this many tokens that fit the texts.
        max_tokens: Train on a random sample of about this many tokens.
        **schedule: The fields of `Schedule`, such as `epochs`.
    """
    folder, plan = check_output(output), Schedule(**_SCHEDULE | schedule)
    set_seed(plan.seed)
    model, tokenizer = load_encoder(AutoModelForMaskedLM, checkpoint_of(encoder), **NO_DROPOUT)
    trials = distinct_criteria(texts, without)
    if vocabulary_size:
        tokenizer = refit_vocabulary(model, tokenizer, (text for trial in trials for text in trial), vocabulary_size)
    random.Random(plan.seed).shuffle(trials)
    length = min(_WINDOW, window_length(model.config, tokenizer, None))
    windows = list(_windows(trials, Reader(tokenizer, length, length), max_tokens))
    rows = Dataset.from_dict({"input_ids": windows, "length": [len(window) for window in windows]})
    workspace = workspace_for(folder, rows, plan, encoder)
    with masked_lm_trainer(model, rows, standard_masking(tokenizer, _MASKED_SHARE), plan, workspace) as trainer:
        loss = run_trainer(trainer)

    facts = {
        "encoder": public_name(checkpoint_of(encoder)),
        "tokens": sum(map(len, windows)),
        "vocabulary_size": len(tokenizer),
    }
    record(model.config, trained_on=(), adaptation=facts | asdict(plan))
    metadata = {"language": ["en"], "library_name": "transformers", "pipeline_tag": "fill-mask"}
    card = render_card(Path(__file__).with_name("encoder_card.md"), metadata, loss=loss, **facts, **asdict(plan))
    save([model, tokenizer], card, folder)
    clear_workspaces(folder)
    return loss


def _windows(trials: Iterable[list[str]], reader: Reader, max_tokens: int | None) -> Iterator[list[int]]:
    tokens = 0
    for criteria in trials:
        for window in reader.read([Passage.at(0, text) for text in criteria]):
            tokens += len(window)
            yield window.ids
        if max_tokens and tokens >= max_tokens:
            return
