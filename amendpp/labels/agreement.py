"""The paper's Table 6: how often each way of labelling agrees with reference labels."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.labels.comparison import compare
from amendpp.labels.judge import default_judge
from amendpp.labels.verdicts import METHODS, SAME_TEXT, Verdict, annotated, stored_verdicts
from amendpp.records.assignments import read_labels
from amendpp.registry import Store

PAPER = {"any change": 0.9621, "cot": 0.9576, "llm": 0.9934}
"""The paper's own match rates, on its 6,067 trials labelled by people. Its first row is the registry's label."""


@dataclass
class Agreement:
    """One method's row. A trial that it gave no answer on counts as a mismatch, and under `unanswered`."""

    trials: int = 0
    mismatches: int = 0
    unanswered: int = 0
    trained_on: int = 0
    """Trials that the bundled judge both labelled and was trained on, which flatter it."""

    @property
    def match_rate(self) -> float:
        """The share of trials on which it agrees."""
        return 1 - self.mismatches / self.trials


def agreement(reference: StrPath | None = None, nct_ids: Collection[str] | None = None) -> dict[str, Agreement]:
    """Compare each method that has been run with the `reference` table or, without one, the annotators' labels.

    As in the paper, annotators read only edited trials: the unedited among `nct_ids` count as unchanged.
    """
    given = read_labels(reference) if reference else None
    rows: defaultdict[str, Agreement] = defaultdict(Agreement)
    labelled = False
    with Store() as store:
        run = {method for (method,) in store.db.execute("SELECT DISTINCT method FROM verdicts")} | {"local"}
        for history in store.histories():
            if not history.seen or (nct_ids is not None and history.nct_id not in nct_ids):
                continue
            verdicts = stored_verdicts(store, history)
            truth = annotated(verdicts) if given is None else given.get(history.nct_id)
            labelled |= truth is not None
            if truth is None and (given is not None or nct_ids is None or history.edited):
                continue
            if history.edited and "local" not in verdicts:
                verdicts["local"] = Verdict.local(compare(*history.texts, screen=False))
            said = {
                method: verdicts.get(method) if history.edited else SAME_TEXT
                for method in METHODS[::-1]
                if method in run
            }
            for method, verdict in ({"any change": Verdict(history.edited, "rule")} | said).items():
                row, answer = rows[method], verdict and verdict.amended
                row.trials += 1
                row.mismatches += answer != bool(truth and truth.amended)
                row.unanswered += answer is None
                row.trained_on += bool(
                    verdict and verdict.labeller == "local" and history.nct_id in default_judge().trained_on
                )
    if not labelled:
        raise InputError("no stored trial has a reference label: give --reference, or run `amendpp annotate import`")
    return dict(rows)
