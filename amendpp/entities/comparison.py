"""The results of cross-validation as the entity paper's Tables 4 to 8."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy import stats

from amendpp.entities.scoring import OVERALL
from amendpp.files import replacing
from amendpp.hub.cards import markdown_table

_FIGURES = ("precision", "recall", "f1")


class Run:
    """The folds of one encoder, recipe and set of added corpora."""

    def __init__(self, folds: Iterable[dict[str, Any]]) -> None:
        self.folds = sorted(folds, key=lambda fold: fold["fold"])
        self.facts = self.folds[0]
        recipe = self.facts["recipe"]
        self.name = (
            (
                f"{self.facts['encoder']}, {'spans' if recipe['spans'] else 'BIO'}, {recipe['epochs']:g} epochs at"
                f" {recipe['learning_rate']:g}, batches of {recipe['batch_size']}"
            )
            + f", seed {recipe['seed']}" * bool(recipe["seed"])
            + "".join(f" + {corpus}" for corpus in self.facts["added"])
        )

    def values(self, figure: str = "f1", mode: str = "strict", name: str = OVERALL, view: str = "flat") -> list[float]:
        """A test figure of each fold that has the type."""
        scores = (fold["test"][view][mode].get(name) for fold in self.folds)
        return [score[figure] for score in scores if score and score["support"]]

    def mean(self, *args: str, **kwargs: str) -> str:
        """The mean of `values`."""
        values = self.values(*args, **kwargs)
        return f"{fmean(values):.3f}" if values else ""

    def rank_sum(self, other: "Run") -> str:
        """The two-sided p-value of Wilcoxon's rank-sum test of strict F1, over the folds that both runs have."""
        f1 = [
            {fold["fold"]: fold["test"]["flat"]["strict"][OVERALL]["f1"] for fold in run.folds} for run in (self, other)
        ]
        shared = f1[0].keys() & f1[1].keys()
        if other is self or len(shared) < 2:
            return ""
        return f"{stats.ranksums(*([own[fold] for fold in shared] for own in f1)).pvalue:.2g}"


def write_comparison(results: Sequence[dict[str, Any]], path: Path) -> None:
    """Write one Markdown page over the folds of all runs."""
    runs = [Run(own for own in results if own["run"] == run) for run in sorted({result["run"] for result in results})]
    runs.sort(key=lambda run: -fmean(run.values() or [0]))
    best = runs[0]
    sections = [
        f"# Entity recognition on {best.facts['corpus']}\n",
        "Figures are means over the test folds. Relaxed figures are in brackets. p is from Wilcoxon's rank-sum test of"
        " the folds' strict F1.\n",
        "## Table 4: overall\n\np is against the first row.\n",
        markdown_table(
            ["Tagger", "Folds", "Precision", "Recall", "F1", "p", "F1 with nested", "F1 on all types"],
            (_overall(run, best) for run in runs),
        ),
        f"## Table 5: each type, strict\n\nOf {best.name}.\n",
        markdown_table(
            ["Type", "Precision", "Recall", "F1"],
            ([name, *(best.mean(figure, name=name) for figure in _FIGURES)] for name in _types(best)),
        ),
        *(section for run in runs if run.facts["added"] for section in _added(run, runs)),
        "## Tables 7 and 8: time and vocabulary\n",
        "Coverage is the share of the corpus's distinct words that are one token.\n",
        markdown_table(["Tagger", "Parameters", "Seconds per epoch", "Coverage"], map(_cost, runs)),
    ]
    with replacing(path) as scratch:
        scratch.write_text("\n".join(sections), encoding="utf-8")


def _overall(run: Run, best: Run) -> list[str]:
    def both(figure: str, view: str = "flat") -> str:
        return f"{run.mean(figure, view=view)} ({run.mean(figure, 'relaxed', view=view)})"

    folds = " ".join(str(fold["fold"]) for fold in run.folds)
    return [run.name, folds, *map(both, _FIGURES), run.rank_sum(best), both("f1", "nested"), both("f1", "all_types")]


def _types(run: Run) -> list[str]:
    return sorted({name for fold in run.folds for name in fold["test"]["flat"]["strict"]} - {OVERALL})


def _added(run: Run, runs: list[Run]) -> list[str]:
    """Table 6, if the same folds were also run without the added corpora."""
    numbers = [fold["fold"] for fold in run.folds]
    for plain in runs:
        folds = [fold for fold in plain.folds if fold["fold"] in numbers]
        alike = all(plain.facts[key] == run.facts[key] for key in ("encoder", "recipe"))
        if alike and not plain.facts["added"] and len(folds) == len(numbers):
            rows = (
                [name, *(own.mean(figure, name=name) for own in (Run(folds), run) for figure in _FIGURES)]
                for name in (*run.facts["common_types"], OVERALL)
            )
            return [
                f"## Table 6: with {' and '.join(run.facts['added'])} added, strict\n",
                f"Of {plain.name}. p = {run.rank_sum(plain) or 'unknown with one fold'}.\n",
                markdown_table(
                    ["Type", "Precision", "Recall", "F1", "Precision, added", "Recall, added", "F1, added"], rows
                ),
            ]
    return []


def _cost(run: Run) -> list[str]:
    timed = [fold["seconds_per_epoch"] for fold in run.folds if fold["seconds_per_epoch"]]
    seconds = f"{fmean(timed):.1f}" if timed else ""
    return [run.name, f"{run.facts['parameters'] / 1e6:.1f}M", seconds, f"{run.facts['coverage']:.1%}"]
