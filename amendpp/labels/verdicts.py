"""What each labeller said of a trial, kept in the store, and which word counts."""

import hashlib
import json
from dataclasses import asdict, dataclass

from amendpp.labels.comparison import Comparison, compare
from amendpp.records import History
from amendpp.records.assignments import Label
from amendpp.registry import Store

METHODS = ("llm", "cascade", "cot", "local")
"""In the order that `build` trusts them."""
ANNOTATOR = "annotator:"
CONSENSUS = "consensus"


@dataclass(frozen=True)
class Verdict:
    """One labeller's word on a trial. `amended` is None if it gave none, and `problem` then says why."""

    amended: bool | None
    labeller: str
    probability: float | None = None
    added: bool | None = None
    removed: bool | None = None
    modified: bool | None = None
    problem: str | None = None

    @classmethod
    def local(cls, comparison: Comparison) -> "Verdict":
        """The local judge's verdict."""
        kinds = comparison.added, comparison.removed, comparison.modified
        return cls(comparison.amended, "local", comparison.probability, *kinds)

    def to_label(self) -> Label:
        """The label of a verdict that has one."""
        return Label(
            bool(self.amended),
            self.labeller,
            float(bool(self.amended)) if self.probability is None else self.probability,
        )


SAME_TEXT = Verdict(False, "rule:same-text")


def pair_key(history: History) -> str:
    """Names the two texts that were judged. A verdict lapses when a newer version brings other criteria."""
    texts = [
        " ".join((version.eligibility_criteria or "").split())
        for version in (history.distinct[0], history.distinct[-1])
    ]
    return "p" + hashlib.blake2b(json.dumps(texts).encode(), digest_size=6).hexdigest()  # "p": no spreadsheet's number


def save_verdict(store: Store, history: History, method: str, verdict: Verdict) -> None:
    """Record a verdict. A failure does not replace an earlier answer on the same texts."""
    row = history.nct_id, pair_key(history), method, json.dumps(asdict(verdict))
    earlier = stored_verdicts(store, history).get(method) if verdict.amended is None else None
    if not earlier or earlier.amended is None:
        store.db.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?)", row)


def stored_verdicts(store: Store, history: History) -> dict[str, Verdict]:
    """The verdicts on a trial's present first and last criteria, by method."""
    rows = store.db.execute("SELECT pair, method, verdict FROM verdicts WHERE nct_id = ?", (history.nct_id,)).fetchall()
    key = pair_key(history) if rows else None
    return {method: Verdict(**json.loads(verdict)) for pair, method, verdict in rows if pair == key}


def annotated(verdicts: dict[str, Verdict]) -> Verdict | None:
    """What the annotators settled on, or all said. None if there are none, or they disagree."""
    votes = {verdict.amended for method, verdict in verdicts.items() if method.startswith(ANNOTATOR)}
    return verdicts.get(CONSENSUS) or (Verdict(votes.pop(), "annotators") if len(votes) == 1 else None)


def best_label(store: Store, history: History, given: Label | None = None) -> Label:
    """The annotators' label, else the `given` one, else that of the most trusted method, else the local judge's."""
    verdicts = stored_verdicts(store, history)
    if people := annotated(verdicts):
        return people.to_label()
    if given:
        return given
    if not history.edited:
        return SAME_TEXT.to_label()
    answered = (verdicts[method] for method in METHODS if method in verdicts and verdicts[method].amended is not None)
    return (next(answered, None) or Verdict.local(compare(*history.texts, screen=False))).to_label()
