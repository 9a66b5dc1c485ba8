"""Cross-validate taggers. Each finished fold is a file, so a run resumes, and later runs join the same comparison."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from datasets import Dataset

from amendpp.entities.comparison import write_comparison
from amendpp.entities.corpus import Types, in_types_of, load_corpus, types_of
from amendpp.entities.evaluating import measure
from amendpp.entities.fitting import fit_tagger
from amendpp.entities.folds import assign_folds, split_corpus
from amendpp.entities.recipes import PRESETS, checkpoint_of, recipe_named
from amendpp.entities.training import with_added
from amendpp.entities.vocabulary import coverage
from amendpp.errors import InputError
from amendpp.files import StrPath, replacing
from amendpp.modeling.checkpoints import public_name
from amendpp.modeling.sharding import is_main_process, processes
from amendpp.modeling.trainer import clear_workspaces


def cross_validate(
    output: StrPath,
    corpus: StrPath,
    *,
    encoders: Sequence[StrPath] = tuple(PRESETS),
    recipe: str = "paper",
    only: Sequence[int] = (),
    folds: StrPath | None = None,
    types: Types = None,
    added: Sequence[StrPath] = (),
    type_map: Mapping[str, str] | None = None,
    progress: Callable[[str], None] = lambda message: None,
    **settings: Any,
) -> Path:
    """Train and test each encoder on each fold, and return the page that compares all the runs in `output`.

    `only` names the folds to run, by default all. The other arguments are those of `train`.
    """
    folder, plan = Path(output), recipe_named(recipe, **settings)
    documents = load_corpus(corpus, types)
    assigned = assign_folds(documents["trial"][:], folds)
    splits = {fold: split_corpus(documents, assigned, fold) for fold in only or sorted(set(assigned.values()))}
    extra = [in_types_of(load_corpus(path), documents, type_map) for path in added]
    study = _digest(sorted(assigned.items()), documents)
    if any(json.loads(path.read_bytes())["study"] != study for path in folder.glob("folds/*.json")):
        raise InputError(f"{output} holds runs on another corpus, other types or other folds; choose another folder")

    for encoder in encoders:
        run = _digest(str(encoder), asdict(plan), *extra)
        described = {
            "study": study,
            "run": run,
            "corpus": Path(corpus).name,
            "encoder": public_name(checkpoint_of(encoder)),
            "added": [Path(path).name for path in added],
            "common_types": sorted({name for own in extra for name in types_of(own)}),
            "recipe": asdict(plan),
        }
        for fold, split in splits.items():
            if (path := folder / "folds" / f"{run}-{fold}.json").exists():
                continue
            progress(f"{described['encoder']}, fold {fold}")
            train = with_added(split, extra)["train"]
            fit = fit_tagger(train, split["validation"], types_of(documents), encoder, plan, folder)
            result = described | {
                "fold": fold,
                "parameters": fit.tagger.model.num_parameters(),
                "seconds_per_epoch": fit.seconds_per_epoch,
                "coverage": coverage(fit.tokenizer, documents["text"][:]),
                **{name: measure(fit.tagger, split[name]).to_dict() for name in ("validation", "test")},
            }
            if is_main_process():
                with replacing(path) as scratch:
                    scratch.write_text(json.dumps(result), encoding="utf-8")
            clear_workspaces(folder)
            processes().wait_for_everyone()
    if is_main_process():
        write_comparison([json.loads(path.read_bytes()) for path in folder.glob("folds/*.json")], folder / "tables.md")
    return folder / "tables.md"


def _digest(*parts: Any) -> str:
    plain = [part.to_dict() if isinstance(part, Dataset) else part for part in parts]
    return hashlib.sha256(json.dumps(plain).encode()).hexdigest()[:12]
