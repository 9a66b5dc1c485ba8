"""Pretraining and fine-tuning beside a stock Trainer, with the same model, data and effective batch."""

import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import torch
from datasets import Dataset
from transformers import (
    AutoModelForMaskedLM,
    AutoModelForSequenceClassification,
    PrinterCallback,
    Trainer,
    TrainingArguments,
    set_seed,
)

from amendpp import CAMLMDataCollator
from amendpp.camlm import pretraining_rows
from amendpp.camlm.pretraining import masked_lm_trainer
from amendpp.modeling.encoders import has_fast_bf16, load_encoder
from amendpp.modeling.trainer import Schedule, speed_settings
from amendpp.risk.finetuning import classifier_trainer, training_rows
from benchmarks.timing import ENCODER, seconds

_BATCH = 8


def run(data: Path, device: str) -> None:
    """Real tokens a second, and the loss on held-out rows after the same steps."""
    copies = (
        pq.read_table(data / "registry" / "histories.parquet")
        .to_pandas()
        .groupby("nct_id")["eligibility_criteria"]
        .agg(list)
    )
    count = 48 if device == "cpu" else 2048
    trials = Dataset.from_list(
        [{"versions": [{"eligibility_criteria": text} for text in (own[0], own[-1])]} for own in copies]
    )
    tokenizer = load_encoder(AutoModelForMaskedLM, ENCODER)[1]
    rows = pretraining_rows(trials.shuffle(seed=0).select(range(count + 32)), tokenizer, truncate=True)
    train, held_out = rows.select(range(count)), rows.select(range(count, len(rows)))
    precisions = ["fp32", "bf16"] if has_fast_bf16(torch.device(device)) else ["fp32"]
    for task in (_pretrain, _fine_tune):
        rates = {}
        for side, precision in [(side, precision) for precision in precisions for side in ("stock", "ours")]:
            set_seed(0)
            with tempfile.TemporaryDirectory() as folder:
                arguments = {
                    "bf16": precision == "bf16",
                    "use_cpu": device == "cpu",
                    "save_strategy": "no",
                    "disable_tqdm": True,
                }
                elapsed, note = task(side, train, held_out, Path(folder), arguments)
            rates[side, precision] = rate = sum(train["length"]) / elapsed
            ratios = f"{rate / rates['stock', precision]:.2f}x stock, {rate / rates['stock', 'fp32']:.2f}x stock fp32"
            print(f"{task.__name__[1:]}, {side}, {precision}: {rate:,.0f} tokens/s, {ratios}{note}", flush=True)


def stock_trainer(model: Any, rows: Dataset, folder: Path, arguments: dict[str, Any], **options: Any) -> Any:
    """A stock Trainer for one epoch in batches of eight, as a context."""
    settings = {
        "num_train_epochs": 1,
        "warmup_steps": 0.06,
        "per_device_train_batch_size": _BATCH,
        "remove_unused_columns": False,
    }
    trainer = Trainer(model, TrainingArguments(folder, **settings, **arguments), train_dataset=rows, **options)
    trainer.remove_callback(PrinterCallback)
    return nullcontext(trainer)


def _pretrain(
    side: str, train: Dataset, held_out: Dataset, folder: Path, arguments: dict[str, Any]
) -> tuple[float, str]:
    model, tokenizer = load_encoder(AutoModelForMaskedLM, ENCODER, **speed_settings() if side == "ours" else {})
    collator = CAMLMDataCollator(tokenizer)
    if side == "ours":
        context = masked_lm_trainer(
            model, train, collator, Schedule(epochs=1, batch_size=_BATCH), folder, arguments=arguments
        )
    else:
        context = stock_trainer(model, train, folder, arguments, data_collator=collator)
    with context as trainer:
        elapsed = seconds(trainer.train)
    same_masks, total, targets = CAMLMDataCollator(tokenizer, 0.15, 0.15, seed=0), 0.0, 0
    with torch.no_grad():
        for row in held_out:
            batch = {name: tensor.to(model.device) for name, tensor in same_masks([row]).items()}
            masked = int((batch["labels"] != -100).sum())
            total, targets = total + masked * model.eval()(**batch).loss.item(), targets + masked
    return elapsed, f", held-out loss {total / targets:.3f}"


def _fine_tune(side: str, train: Dataset, _: Dataset, folder: Path, arguments: dict[str, Any]) -> tuple[float, str]:
    model, tokenizer = load_encoder(
        AutoModelForSequenceClassification, ENCODER, **speed_settings() if side == "ours" else {}
    )
    ids, labels = train["input_ids"][:], [int(any(mask)) for mask in train["change_mask"]]
    if side == "ours":
        rows, schedule = training_rows([[window] for window in ids], labels), Schedule(epochs=1, batch_size=_BATCH)
        context = classifier_trainer(model, rows, None, tokenizer.pad_token_id, schedule, folder, arguments=arguments)
    else:
        rows = Dataset.from_dict({"input_ids": ids, "labels": labels})
        context = stock_trainer(model, rows, folder, arguments, processing_class=tokenizer)
    with context as trainer:
        return seconds(trainer.train), ""
