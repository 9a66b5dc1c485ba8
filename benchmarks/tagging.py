"""Training a tagger beside the paper's recipe on a stock Trainer, with the same model and criteria."""

import tempfile
from pathlib import Path

import torch
from datasets import Dataset
from transformers import AutoModelForTokenClassification, DataCollatorForTokenClassification

from amendpp.entities.corpus import load_corpus, types_of
from amendpp.entities.fitting import fit_tagger, training_rows
from amendpp.entities.reading import Window
from amendpp.entities.recipes import recipe_named
from amendpp.modeling.encoders import has_fast_bf16, load_encoder
from benchmarks.timing import ENCODER, seconds
from benchmarks.training import stock_trainer


def run(data: Path, device: str) -> None:
    """Seconds for an epoch over a sample of Chia. The stock batches are padded to their longest, not to 256."""
    corpus = load_corpus(data / "entities" / "chia_without_scope.zip")
    types, sample = types_of(corpus), corpus.shuffle(seed=0).select(range(50 if device == "cpu" else 2000))
    with tempfile.TemporaryDirectory() as folder:
        fits = {
            name: fit_tagger(
                sample, sample.select(range(2)), types, ENCODER, recipe_named(name, epochs=1), Path(folder)
            )
            for name in ("spans", "paper")
        }
        tagger = fits["paper"].tagger
        rows = Dataset.from_list(
            [
                {
                    "input_ids": row["ids"],
                    "labels": tagger.head.labels(
                        [Window(row["ids"], row["starts"], [], row["opens"])], [row["targets"]], None
                    ),
                }
                for row in training_rows(sample, tagger, types)
            ]
        )
        for bf16 in sorted({False, has_fast_bf16(torch.device(device))}):
            model, tokenizer = load_encoder(AutoModelForTokenClassification, ENCODER, num_labels=2 * len(types) + 1)
            arguments = {"bf16": bf16, "use_cpu": device == "cpu", "save_strategy": "no", "disable_tqdm": True}
            collator = DataCollatorForTokenClassification(tokenizer)
            with stock_trainer(model, rows, Path(folder), arguments, data_collator=collator) as trainer:
                stock = seconds(trainer.train)
            ours = (
                f"{name} {fit.seconds_per_epoch:.1f} s, {stock / fit.seconds_per_epoch:.1f}x"
                for name, fit in fits.items()
            )
            print(
                f"{len(rows):,} criteria: stock {'bf16' if bf16 else 'fp32'} {stock:.1f} s; {'; '.join(ours)}",
                flush=True,
            )
