"""Train the local judge on labelled pairs, and measure it by cross-validation."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse
from sklearn.model_selection import StratifiedKFold

from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.labels.comparison import Comparison, judge_edits
from amendpp.labels.edits import Edit, find_edits
from amendpp.labels.judge import Judge
from amendpp.labels.labelling import CASCADE_CONFIDENCE
from amendpp.records.assignments import read_labels
from amendpp.registry import Store

_FOLDS = 10
_PENALTY = 0.5
_MIN_PAIRS_PER_WORD = 3


class Pair(NamedTuple):
    """A trial's edits and its label. `differs` is whether its texts differ beyond spaces."""

    nct_id: str
    edits: list[Edit]
    amended: bool
    source: str
    differs: bool


def train_judge(labels: StrPath, output: StrPath) -> Judge:
    """Train on the stored trials that `labels` names, and save the judge with its cross-validated results."""
    pairs = labelled_pairs(labels)
    judge = Judge(
        fit_judge(pairs).weights,
        frozenset(pair.nct_id for pair in pairs if pair.edits),
        _results(pairs, cross_validate(pairs)),
    )
    judge.save(output)
    return judge


def labelled_pairs(labels: StrPath) -> list[Pair]:
    """The first and last criteria of each stored trial that has a label."""
    given = read_labels(labels)
    with Store() as store:
        texts = {
            history.nct_id: history.texts for history in store.histories() if history.nct_id in given and history.seen
        }
    return [
        Pair(nct_id, find_edits(old, new), given[nct_id].amended, given[nct_id].source, old.split() != new.split())
        for nct_id, (old, new) in texts.items()
    ]


def fit_judge(pairs: Sequence[Pair]) -> Judge:
    """Maximise the penalised likelihood of the labels, where a pair's odds are the sum of its edits' odds."""
    bags = [
        (pair.amended, found) for pair in pairs if (found := [edit.features for edit in pair.edits if edit.features])
    ]
    counts = Counter(name for _, bag in bags for name in {name for features in bag for name in features})
    names = sorted(
        name for name, count in counts.items() if count >= _MIN_PAIRS_PER_WORD or not name.startswith("word:")
    )
    columns = {name: column for column, name in enumerate(names)}
    rows = [features for _, bag in bags for features in bag]
    cells = [
        (value, row, columns[name])
        for row, features in enumerate(rows)
        for name, value in features.items()
        if name in columns
    ]
    values, *places = zip(*cells, strict=True)
    design = sparse.csr_array((values, places), shape=(len(rows), len(names)))
    owner = np.repeat(np.arange(len(bags)), [len(bag) for _, bag in bags])
    label = np.array([amended for amended, _ in bags])

    def loss(weights: Any) -> tuple[float, Any]:
        odds = np.exp(np.clip(design @ weights, -30, 30))
        total = np.bincount(owner, odds)
        value = (np.log1p(total) - label * np.log(total)).sum() + _PENALTY * weights @ weights / 2
        return value, design.T @ (odds * (1 / (1 + total) - label / total)[owner]) + _PENALTY * weights

    weights = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return Judge(dict(zip(names, weights.tolist(), strict=True)))


def cross_validate(pairs: Sequence[Pair]) -> list[Comparison]:
    """Judge each pair with weights that were fitted without it."""
    strata = [pair.amended + 1 if any(edit.features for edit in pair.edits) else 0 for pair in pairs]
    if min(strata.count(1), strata.count(2)) < _FOLDS:
        raise InputError(f"training needs {_FOLDS} or more stored trials with doubtful edits for each label")
    verdicts: dict[int, Comparison] = {}
    for train, test in StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(strata, strata):
        judge = fit_judge([pairs[position] for position in train])
        verdicts |= {position: judge_edits(pairs[position].edits, judge) for position in test}
    return [verdicts[position] for position in range(len(pairs))]


def _results(pairs: Sequence[Pair], verdicts: Sequence[Comparison]) -> dict[str, dict[str, int]]:
    groups: dict[str, list[bool]] = {}
    for pair, verdict in zip(pairs, verdicts, strict=True):
        names = ["all trials"]
        if pair.differs:
            settled = "settled" if verdict.confidence >= CASCADE_CONFIDENCE else "left to the LLM"
            names += ["texts differ", f"texts differ, {settled}"]
        if pair.edits:
            names.append(f"edited, labelled by {pair.source}")
        for name in names:
            groups.setdefault(name, []).append(verdict.amended == pair.amended)
    return {name: {"trials": len(right), "agree": sum(right)} for name, right in sorted(groups.items())}
