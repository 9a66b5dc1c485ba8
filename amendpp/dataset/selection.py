"""Which stored trials go into the datasets, and on which side."""

import datetime
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from amendpp.dataset.duplicates import signature
from amendpp.dataset.splits import Candidate, assign_splits
from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.records import History
from amendpp.records.assignments import read_splits
from amendpp.registry import Store


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The choices behind a build.

    Attributes:
        labels: A table of `nct_id` and `amended`. Only annotators' labels come before it. Other trials take the
            results of `label`, or else are judged locally.
        splits: A table of `nct_id` and `split`. Every trial that it names is kept, on the side that it gives.
        min_follow_up: Leave out trials that were followed for fewer days.
        keep_closed: Keep trials that were first seen after their enrolment had closed.
        drug_trials: Keep only the paper's population, as a harvest does: interventional drug and biological trials.
        before_close: Count only the edits that were made before recruitment closed.
        test_from: Split by date: trials first seen on or after this day are the test split.
        validation_from: With `test_from`, where the validation split begins.
    """

    labels: StrPath | None = None
    splits: StrPath | None = None
    min_follow_up: int = 120
    keep_closed: bool = False
    drug_trials: bool = False
    before_close: bool = False
    test_from: datetime.date | None = None
    validation_from: datetime.date | None = None

    def __post_init__(self) -> None:
        if self.validation_from and not (self.test_from and self.validation_from < self.test_from):
            raise InputError("--validation-from needs a later --test-from")

    def observed(self, history: History) -> History:
        """The part of a history that its label is about."""
        return history.before_close() if self.before_close else history


class Selection(NamedTuple):
    """The split of each kept trial, and how many were left out for each reason."""

    splits: dict[str, str]
    left_out: Counter[str]


def select(store: Store, recipe: Recipe) -> Selection:
    """Choose the trials and their splits. The store remembers each side, so that it stays as more trials arrive."""
    store.require_trials()
    given = read_splits(recipe.splits) if recipe.splits else {}
    trials, left_out = [], Counter[str]()
    for history in store.histories():
        if reason := _reason_to_leave_out(history, recipe, named=history.nct_id in given):
            left_out[reason] += 1
        else:
            trials.append(Candidate(history.nct_id, history.seen[0].date, signature(history.texts[0])))
    if missing := given.keys() - {trial.nct_id for trial in trials}:
        raise InputError(
            f"{recipe.splits} names {min(missing)}, but the store has no criteria for it: import them first"
        )
    if not trials:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())
        raise InputError(
            f"no stored trial can be used for forecasting ({counts}); see --keep-closed and --min-follow-up"
        )

    remembers = not (given or recipe.test_from)
    fixed = dict(store.db.execute("SELECT nct_id, split FROM splits")) if remembers else given
    splits = assign_splits(trials, fixed, test_from=recipe.test_from, validation_from=recipe.validation_from)
    if remembers:
        with store.transaction():
            store.db.executemany("INSERT OR IGNORE INTO splits VALUES (?, ?)", splits.items())
    return Selection(splits, left_out + Counter({"like a trial of another split": len(trials) - len(splits)}))


def _reason_to_leave_out(history: History, recipe: Recipe, *, named: bool) -> str | None:
    if not history.seen:
        return "with no criteria"
    if named:
        return None
    if recipe.drug_trials and not history.seen[0].may_be_drug_trial:
        return "not drug trials"
    if history.seen[0].closed and not recipe.keep_closed:
        return "first seen after enrolment closed"
    seen_to_the_end = history.complete and history.versions[-1].closed
    if recipe.observed(history).follow_up_days < recipe.min_follow_up and not seen_to_the_end:
        return "followed too briefly"
    return None
