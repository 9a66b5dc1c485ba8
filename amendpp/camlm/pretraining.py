"""Pretrain an encoder with CAMLM, or with one of its two ablations."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict
from transformers import AutoModelForMaskedLM, DataCollatorForLanguageModeling, Trainer, set_seed

from amendpp.camlm.collator import CAMLMDataCollator
from amendpp.camlm.pairs import pretraining_rows
from amendpp.dataset.loading import load
from amendpp.files import StrPath
from amendpp.hub.cards import render_card
from amendpp.modeling.checkpoints import check_output, public_name, record, save
from amendpp.modeling.encoders import DEFAULT_ENCODER, load_encoder, window_length
from amendpp.modeling.trainer import (
    Schedule,
    clear_workspaces,
    make_trainer,
    run_trainer,
    speed_settings,
    workspace_for,
)


def pretrain(
    output: StrPath,
    dataset: str | DatasetDict = "amendpp",
    config: str = "amend_llm",
    *,
    encoder: StrPath = DEFAULT_ENCODER,
    objective: str = "camlm",
    p_span: float = 0.8,
    p_low: float = 0.05,
    max_length: int | None = None,
    truncate: bool = False,
    paper: bool = False,
    **schedule: Any,
) -> float:
    """Pretrain on the training split alone, save a stock masked language model, and return its mean loss.

    A run that was stopped resumes when it is called again with the same arguments.

    Args:
        output: The checkpoint's folder.
        dataset: A name or folder that `load_dataset` takes, or its result.
        config: "amend_llm", "amend" or "demo".
        encoder: Any masked language model, by name or folder.
        objective: "camlm", "span-mlm" (consecutive versions) or "mlm" (first versions, standard masking).
        p_span: The chance of masking a token that a later version changed.
        p_low: The chance of masking any other token.
        max_length: Tokens in a window. By default, the model's limit.
        truncate: Keep only each text's first window.
        paper: Raw text, difflib spans and truncation, with the model's own dropout.
        **schedule: The fields of `Schedule`, such as `epochs`.
    """
    folder, plan = check_output(output), Schedule(**schedule)
    trials = load(dataset, config, splits=("train",))["train"]
    set_seed(plan.seed)
    model, tokenizer = load_encoder(AutoModelForMaskedLM, encoder, **{} if paper else speed_settings())
    collator: Callable[..., Any] = CAMLMDataCollator(tokenizer, p_span, p_low)
    if objective == "mlm":
        collator = standard_masking(tokenizer)
    length = window_length(model.config, tokenizer, max_length)
    rows = pretraining_rows(trials, tokenizer, objective, max_length=length, truncate=truncate, paper=paper)
    workspace = workspace_for(folder, rows, plan, encoder, objective, p_span, p_low)
    with masked_lm_trainer(model, rows, collator, plan, workspace) as trainer:
        loss = run_trainer(trainer)

    facts = {
        "encoder": public_name(encoder),
        "objective": objective,
        "max_length": length,
        "paper": paper,
        **asdict(plan),
    }
    record(model.config, trained_on=trials["nct_id"][:], pretraining=facts)
    metadata = {
        "language": ["en"],
        "library_name": "transformers",
        "pipeline_tag": "fill-mask",
        "tags": ["clinical-trials", objective],
    }
    counts = {"trials": len(trials), "tokens": sum(rows["length"][:]), "loss": loss, "p_span": p_span, "p_low": p_low}
    card = render_card(
        Path(__file__).with_name("card.md"), metadata, config=config, truncated=truncate or paper, **facts, **counts
    )
    save([model, tokenizer], card, folder)
    clear_workspaces(folder)
    return loss


@contextmanager
def masked_lm_trainer(
    model: Any, rows: Dataset, collator: Callable[..., Any], schedule: Schedule, workspace: Path, **options: Any
) -> Iterator[Trainer]:
    """A Trainer that runs the model's vocabulary head on the masked positions alone, for the same loss.

    The head is a fifth of bert-base's work at every position, and only one position in ten or so has a label. Hooks do
    the selecting, so that any architecture works and the checkpoint stays stock.
    """
    positions = []

    def collate(batch: list[dict[str, Any]]) -> dict[str, Any]:
        inputs = dict(collator(batch))
        masked = inputs["labels"] != -100
        return inputs | {"labels": inputs["labels"][masked], "masked": masked}

    def take_positions(_: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        positions.append(kwargs["masked"])
        return args, {name: value for name, value in kwargs.items() if name != "masked"}

    def select(_: Any, args: Any, output: Any) -> Any:
        output["last_hidden_state"] = output["last_hidden_state"][positions.pop()][None]
        return output

    with (
        model.register_forward_pre_hook(take_positions, with_kwargs=True),
        model.base_model.register_forward_hook(select),
    ):
        yield make_trainer(model, rows, collate, schedule, workspace, **options)


def standard_masking(tokenizer: Any, share: float = 0.15) -> Callable[..., Any]:
    """BERT's own policy: a `share` of the tokens, most of them as [MASK]."""
    standard = DataCollatorForLanguageModeling(tokenizer, mlm_probability=share)

    def collate(rows: list[dict[str, Any]]) -> Any:
        for _ in range(100):  # a short batch may draw no token, and then has no loss
            batch = standard([{"input_ids": row["input_ids"]} for row in rows])
            if (batch["labels"] != -100).any():
                break
        return batch

    return collate
