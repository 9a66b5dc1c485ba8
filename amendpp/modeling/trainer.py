"""The one Trainer behind pretraining and fine-tuning.

It is stock `transformers.Trainer` with batches of similar length, bf16 where that is faster, a loss that is the same
however a batch is split over steps and processes, and checkpoints to resume from.
"""

import hashlib
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import gather_object
from datasets import Dataset
from transformers import PreTrainedModel, PrinterCallback, ProgressCallback, Trainer, TrainerCallback, TrainingArguments

from amendpp.errors import InputError
from amendpp.modeling.encoders import best_device, has_fast_bf16
from amendpp.modeling.sharding import is_main_process, processes

_STEPS_PER_POOL = 100
_SHORT_WINDOW = 256
NO_DROPOUT = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob", "dropout", "attention_dropout"), 0.0)
"""Config values for training that hides tokens instead, which costs a CPU far fewer random numbers."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How long and how fast to train. `batch_size` is for each process and each step of accumulation."""

    epochs: float = 3
    learning_rate: float = 5e-5
    batch_size: int = 16
    accumulation: int = 1
    save_steps: int = 200
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.epochs, self.learning_rate, self.batch_size, self.accumulation, self.save_steps) <= 0:
            raise InputError("epochs, learning rate, batch size, accumulation and save steps must be above 0")


def speed_settings() -> dict[str, float]:
    """Config values for training here. On a CPU, attention dropout rules out the fused kernel and draws L² numbers."""
    return (
        dict.fromkeys(("attention_probs_dropout_prob", "attention_dropout"), 0.0) if best_device().type == "cpu" else {}
    )


def summed_cross_entropy(outputs: Any, labels: torch.Tensor, num_items_in_batch: Any = None) -> torch.Tensor:
    """Cross-entropy over all targets of an optimiser step. The heads of BERT would average each part on its own."""
    logits = outputs["logits"].flatten(end_dim=-2).float()
    targets = torch.stack([1 - labels, labels], dim=1) if labels.is_floating_point() else labels
    total = torch.nn.functional.cross_entropy(logits, targets, reduction="sum")
    return total / (len(labels) if num_items_in_batch is None else num_items_in_batch)


def make_trainer(
    model: Any,
    rows: Dataset,
    collate: Callable[..., Any],
    schedule: Schedule,
    workspace: Path,
    *,
    arguments: dict[str, Any] | None = None,
    **options: Any,
) -> Trainer:
    """A Trainer over `rows`, which need a `length` column. `collate` must give one flat tensor of `labels`."""
    device = processes().device
    settings = {
        "output_dir": str(workspace),
        "num_train_epochs": schedule.epochs,
        "learning_rate": schedule.learning_rate,
        "per_device_train_batch_size": schedule.batch_size,
        "per_device_eval_batch_size": schedule.batch_size,
        "gradient_accumulation_steps": schedule.accumulation,
        "seed": schedule.seed,
        "warmup_steps": 0.06,
        "use_cpu": device.type == "cpu",
        "bf16": has_fast_bf16(device),
        "dataloader_pin_memory": device.type == "cuda",
        "ddp_find_unused_parameters": True,
        "remove_unused_columns": False,
        "label_names": ["labels"],
        "save_steps": schedule.save_steps,
        "save_total_limit": 2,
        "logging_steps": 50,
        "disable_tqdm": not sys.stderr.isatty(),
    }
    training = TrainingArguments(**settings | (arguments or {}))
    training._n_gpu = min(training.n_gpu, 1)  # DataParallel would cut a text's windows apart: use one process to a GPU
    model.accepts_loss_kwargs = False
    trainer = _Trainer(model, training, collate, rows, compute_loss_func=summed_cross_entropy, **options)
    trainer.remove_callback(PrinterCallback)
    if trainer.pop_callback(ProgressCallback):
        trainer.add_callback(_Bar)
    trainer.add_callback(_Log)
    trainer.add_callback(_Clock(trainer))
    return trainer


def workspace_for(output: Path, rows: Dataset, schedule: Schedule, *identity: object) -> Path:
    """Where a run keeps its checkpoints. Only a run with the same data and settings finds them."""
    digest = hashlib.sha256(json.dumps([asdict(schedule), processes().num_processes, *identity], default=str).encode())
    for batch in rows.with_format("arrow").iter(4096):
        digest.update(str(batch.to_pydict()).encode())
    return output / f".training-{digest.hexdigest()[:12]}"


def run_trainer(trainer: Trainer) -> float:
    """Train, from the last whole checkpoint if there is one, and return the mean loss."""
    workspace = Path(trainer.args.output_dir)
    whole = [marker.parent for marker in workspace.glob("checkpoint-*/whole")]
    last = max(whole, key=lambda folder: int(folder.name.rpartition("-")[2]), default=None)
    loss = trainer.train(resume_from_checkpoint=last and str(last)).training_loss
    return float(np.mean(gather_object([loss])))  # the steps since the last log are each process's own


def clear_workspaces(output: Path) -> None:
    """Delete the checkpoints of a run whose result is saved."""
    for workspace in output.glob(".training-*") if is_main_process() else ():
        shutil.rmtree(workspace)


class _Trainer(Trainer):
    seconds_per_epoch = 0.0

    def train(self, *args: Any, **kwargs: Any) -> Any:
        """On short windows and a CPU, plain attention has a faster bf16 gradient than the fused kernel."""
        plain = self.args.use_cpu and self.args.bf16 and max(self.train_dataset["length"][:]) <= _SHORT_WINDOW
        configs = [part.config for part in self.model.modules() if plain and isinstance(part, PreTrainedModel)]
        chosen = [config._attn_implementation for config in configs]
        for config in configs:
            config._attn_implementation = "eager"
        try:
            return super().train(*args, **kwargs)
        finally:  # so that the model is measured as it will run once loaded
            for config, implementation in zip(configs, chosen, strict=True):
                config._attn_implementation = implementation

    def _get_train_sampler(self, train_dataset: Any = None) -> torch.utils.data.Sampler[int]:
        size = self.args.train_batch_size * self.args.gradient_accumulation_steps * self.args.world_size
        return _ByLength(self.train_dataset["length"][:], size, self.args.seed)


class _ByLength(torch.utils.data.Sampler[int]):
    """Shuffled steps, each of rows of similar length.

    Trainer's own "group_by_length" draws its order from the global generator, so a run that resumes within an epoch
    would repeat some rows and skip others. This order depends on the seed and the epoch alone.
    """

    def __init__(self, lengths: list[int], step_size: int, seed: int) -> None:
        self.lengths, self.step_size, self.seed, self.epoch = np.array(lengths), step_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self.seed, self.epoch])
        rows, pool = random.permutation(len(self)), _STEPS_PER_POOL * self.step_size
        rows = rows[np.lexsort([self.lengths[rows], np.arange(len(rows)) // pool])]
        whole = len(rows) // self.step_size * self.step_size
        steps = random.permutation(rows[:whole].reshape(-1, self.step_size))
        return iter([*steps.ravel().tolist(), *rows[whole:].tolist()])


class _Bar(ProgressCallback):
    def on_log(self, *args: Any, **kwargs: Any) -> None:
        """Trainer's own logs go to stdout, which is for results."""


class _Clock(TrainerCallback):
    """Trainer's own figure divides by all the steps, even those that a resumed run skipped."""

    def __init__(self, trainer: _Trainer) -> None:
        self.trainer = trainer

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.started, self.epoch = time.perf_counter(), state.epoch or 0

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.epoch > self.epoch:
            self.trainer.seconds_per_epoch = (time.perf_counter() - self.started) / (state.epoch - self.epoch)


class _Log(TrainerCallback):
    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        shown = [f"{name} {logs[name]:.3f}" for name in ("loss", "eval_auroc") if name in logs]
        if shown and args.disable_tqdm and state.is_world_process_zero:
            sys.stderr.write(f"step {state.global_step:,} of {state.max_steps:,}: {', '.join(shown)}\n")

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """Trainer writes a checkpoint in place, so one that a kill cut short looks like any other."""
        processes().wait_for_everyone()
        if state.is_world_process_zero:
            Path(args.output_dir, f"checkpoint-{state.global_step}", "whole").touch()
