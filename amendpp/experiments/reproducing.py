"""Run the paper's tables on any built dataset. Every finished step is kept, so a stopped run resumes."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from datasets import DatasetDict

from amendpp.camlm.pretraining import pretrain
from amendpp.dataset.loading import load
from amendpp.errors import InputError
from amendpp.evaluation import delong
from amendpp.experiments import paper
from amendpp.experiments.evaluating import Evaluation, held_out_risks
from amendpp.experiments.tables import write_tables
from amendpp.files import StrPath, replacing
from amendpp.modeling.checkpoints import public_name
from amendpp.modeling.encoders import DEFAULT_ENCODER, best_device
from amendpp.modeling.sharding import is_main_process, processes
from amendpp.modeling.trainer import Schedule, clear_workspaces
from amendpp.records.assignments import SPLITS
from amendpp.risk.encoder_fitting import EncoderRecipe, fit_encoder
from amendpp.risk.heads import frozen_risks
from amendpp.risk.pipeline import AmendmentClassifier


@dataclass(frozen=True, kw_only=True)
class Scale:
    """How much of the paper's recipe to run. The defaults are all of it.

    `paper` undoes our improvements: it reads raw text cut at the model's limit, takes spans from difflib, and trains
    `amend` on the registry's own labels where they are known.
    """

    pretrain_epochs: float = 3
    epochs: float = 10
    pretrain_learning_rate: float = 5e-5
    learning_rate: float = 2e-5
    batch_size: int = 16
    max_length: int | None = None
    truncate: bool = False
    paper: bool = False
    seed: int = 0


def reproduce(
    output: StrPath,
    dataset: str = "amendpp",
    *,
    tables: Sequence[int] = tuple(paper.TITLES),
    encoder: str = DEFAULT_ENCODER,
    backbones: Sequence[str] = tuple(paper.BACKBONES.values()),
    progress: Callable[[str], None] = lambda step: None,
    **scale: Any,
) -> dict[int, dict[str, Any]]:
    """Write `tables.md`, `tables.json` and a plot of each table to `output`, and return what the JSON holds.

    `scale` takes the fields of `Scale`. `encoder` stands in for BioBERT, and `backbones` are those of Table 10.
    """
    if unknown := set(tables) - paper.TITLES.keys():
        raise InputError(f"there is no table {min(unknown)} to run: choose from {', '.join(map(str, paper.TITLES))}")
    study = _Study(Path(output), dataset, Scale(**scale), progress)
    results = {
        number: study.table(number, paper.table_rows(number, encoder, backbones)) for number in sorted(set(tables))
    }
    if is_main_process():
        write_tables(results, Path(output))
    return results


class _Study:
    def __init__(self, folder: Path, dataset: str, scale: Scale, progress: Callable[[str], None]) -> None:
        self.scale, self.progress = scale, progress
        self.data: dict[str, DatasetDict] = {
            config: load(dataset, config, splits=SPLITS) for config in ("amend_llm", "amend")
        }
        if scale.paper:
            self.data["amend"] = DatasetDict(
                {
                    name: rows if name == "test" else rows.map(_registry_label)
                    for name, rows in self.data["amend"].items()
                }
            )
        self.test = self.data["amend_llm"]["test"]
        # Steps are kept under a hash of the data and the scale, so that none is reused for another.
        digest = hashlib.sha256(json.dumps(asdict(scale)).encode())
        for splits in self.data.values():
            for rows in splits.values():
                for batch in rows.iter(1024):
                    digest.update(str(batch).encode())
        self.steps = folder / f"steps-{digest.hexdigest()[:12]}"

    def table(self, number: int, rows: list[paper.Row]) -> dict[str, Any]:
        configs = dict.fromkeys(row.run.config for row in rows)
        sources = {
            config: dict(Counter(self.data[config]["train"]["label_source"][:]).most_common()) for config in configs
        }
        return {
            "title": paper.TITLES[number],
            "cohort": {name: len(split) for name, split in self.data["amend_llm"].items()},
            "backbones": list(dict.fromkeys(public_name(row.run.encoder) for row in rows)),
            "label_sources": sources | {"test": dict(Counter(self.test["label_source"][:]).most_common())},
            "scale": asdict(self.scale) | {"device": best_device().type},
            "rows": [self._result(row) for row in rows],
        }

    def _result(self, row: paper.Row) -> dict[str, Any]:
        risks = self._risks(row.run)
        return {
            "name": row.name,
            "metrics": Evaluation.of(self.test, risks).to_dict()["metrics"],
            "p": delong(self.test["label"][:], risks, self._risks(row.against)) if row.against else None,
            "paper": row.paper,
        }

    def _risks(self, run: paper.Run) -> list[float]:
        folder = self.steps / _slug(run.encoder, run.objective or "plain", run.kind, run.config, *run.fields)
        path, scale = folder / "risks.json", self.scale
        if not path.exists():
            encoder = self._pretrained(run.encoder, run.objective) if run.objective else run.encoder
            self.progress(f"Training {folder.name}")
            schedule = Schedule(
                epochs=scale.epochs, learning_rate=scale.learning_rate, batch_size=scale.batch_size, seed=scale.seed
            )
            recipe = EncoderRecipe(
                kind=run.kind, encoder=encoder, fields=run.fields, schedule=schedule, **self._reading()
            )
            model, tokenizer = fit_encoder(recipe, self.data[run.config], folder)
            classifier = AmendmentClassifier(model, tokenizer=tokenizer, device=processes().device)
            risks = (
                held_out_risks(classifier, self.test)[0]
                if run.kind == "fine-tuned"
                else frozen_risks(classifier.scorer, self.test)
            )
            if is_main_process():
                with replacing(path) as scratch:
                    scratch.write_text(json.dumps(risks))
            clear_workspaces(folder)
            processes().wait_for_everyone()
        return list(json.loads(path.read_text()))

    def _pretrained(self, encoder: str, objective: str) -> Path:
        """Both configs have the same training trials and versions, so one pretraining serves both."""
        folder, scale = self.steps / _slug(encoder, objective), self.scale
        if not (folder / "config.json").exists():
            self.progress(f"Pretraining {folder.name}")
            schedule: dict[str, Any] = {
                "epochs": scale.pretrain_epochs,
                "learning_rate": scale.pretrain_learning_rate,
                "batch_size": scale.batch_size,
                "seed": scale.seed,
            }
            pretrain(
                folder, self.data["amend_llm"], encoder=encoder, objective=objective, **self._reading(), **schedule
            )
        return folder

    def _reading(self) -> dict[str, Any]:
        return {name: getattr(self.scale, name) for name in ("max_length", "truncate", "paper")}


def _registry_label(row: dict[str, Any]) -> dict[str, Any]:
    if row["registry_label"] is None:
        return {name: row[name] for name in ("label", "label_probability", "label_source")}
    return {
        "label": int(row["registry_label"]),
        "label_probability": float(row["registry_label"]),
        "label_source": "registry",
    }


def _slug(encoder: str, *parts: str) -> str:
    name = re.sub(r"[^\w.-]+", "-", Path(encoder).name)
    # A folder may be trained anew under the same name.
    written = sorted((file.name, file.stat().st_mtime_ns) for file in Path(encoder).glob("*.safetensors"))
    return "_".join([name, hashlib.sha256(f"{encoder}{written}".encode()).hexdigest()[:6], *parts])
