"""Folds of trials. Fold k tests on k, validates on k + 1, and trains on the rest."""

import hashlib
import json
from collections.abc import Collection
from typing import Any

from datasets import Dataset, DatasetDict

from amendpp.errors import InputError, shorten
from amendpp.files import StrPath
from amendpp.records.assignments import read_assignments
from amendpp.records.sources import Source

FOLDS = 10


def assign_folds(trials: Collection[str], given: StrPath | None = None) -> dict[str, int]:
    """Each trial's fold: from a file, or ten equal folds that depend on the ids alone.

    The file is a table with `nct_id` and `fold`, or JSON that maps ids to folds, at its top or under `trial_fold`.
    """
    if given is None:
        ordered = sorted(set(trials), key=lambda trial: hashlib.sha256(trial.encode()).digest())
        if len(ordered) < FOLDS:
            raise InputError(f"{FOLDS} folds need {FOLDS} or more trials, but the corpus has {len(ordered)}")
        return {trial: position % FOLDS for position, trial in enumerate(ordered)}
    listed = _read(given)
    if missing := sorted(set(trials) - listed.keys()):
        raise InputError(f"{given} gives no fold to {len(missing):,} trials, such as {missing[0]}")
    folds = {trial: listed[trial] for trial in trials}
    if len(set(folds.values())) < 3:
        raise InputError(f"{given} must put the corpus in three or more folds: to train, to validate and to test")
    return folds


def split_corpus(corpus: Dataset, folds: dict[str, int], fold: int) -> DatasetDict:
    """The `train`, `validation` and `test` documents of one fold."""
    numbers = sorted(set(folds.values()))
    if fold not in numbers:
        raise InputError(f"there is no fold {fold}; the folds are {', '.join(map(str, numbers))}")
    roles = {fold: "test", numbers[(numbers.index(fold) + 1) % len(numbers)]: "validation"}
    own = [roles.get(folds[trial], "train") for trial in corpus["trial"][:]]
    return DatasetDict(
        {
            name: corpus.select([at for at, role in enumerate(own) if role == name])
            for name in ("train", "validation", "test")
        }
    )


def _read(path: StrPath) -> dict[str, int]:
    source = Source.of(path)
    if source.suffix != ".json":
        return read_assignments(path, "fold", lambda cells: _number(cells.get("fold")))
    text = source.read_text()
    try:
        content = json.loads(text)
        return {
            trial.upper() if trial[:3] == "nct" else trial: _number(fold)
            for trial, fold in content.get("trial_fold", content).items()
        }
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: expected JSON that maps each trial's id to its fold ({error})") from None


def _number(value: Any) -> int:
    text = str(value).strip().removesuffix(".0")
    if not text.isdecimal():
        raise InputError(f"the fold {shorten(value)} is not a whole number")
    return int(text)
