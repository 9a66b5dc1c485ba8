"""Histories to dataset rows. This is the one generator behind `build`, the demo and the loading script."""

from collections.abc import Iterator, Mapping
from typing import Any

from datasets import ClassLabel, Features, List, Value

from amendpp.dataset.splits import hashed_split
from amendpp.labels.verdicts import best_label
from amendpp.records import History
from amendpp.records.assignments import Label
from amendpp.records.types import TRIAL_FIELDS
from amendpp.registry import Store

CONFIGS = ("amend_llm", "amend")
LABELS = ["unchanged", "amended"]

_TEXT, _TEXTS = Value("string"), List(Value("string"))
_VERSION = {
    "date": Value("date32"),
    "registry_version": Value("int32"),
    "overall_status": _TEXT,
    "eligibility_criteria": _TEXT,
}
FEATURES = Features(
    {
        "nct_id": _TEXT,
        "eligibility_criteria": _TEXT,
        "brief_title": _TEXT,
        "conditions": _TEXTS,
        "interventions": _TEXTS,
        "intervention_types": _TEXTS,
        "phases": _TEXTS,
        "study_type": _TEXT,
        "sponsor_class": _TEXT,
        "enrollment": Value("int64"),
        "label": ClassLabel(names=LABELS),
        "label_probability": Value("float32"),
        "label_source": _TEXT,
        "first_seen": Value("date32"),
        "follow_up_days": Value("int32"),
        "complete_history": Value("bool"),
        "versions": List(_VERSION),
    }
)


def generate_rows(
    store: Store, labels: Mapping[str, Label], splits: Mapping[str, str]
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield `(config, split, row)` for each trial and config. Both configs have the same test rows."""
    for history in store.histories():
        if history.nct_id not in splits and len(history.seen) < 2 and not (history.seen and history.complete):
            continue
        split = splits.get(history.nct_id) or hashed_split(history.nct_id)
        any_change = Label.certain(history.edited, "rule:text-differs" if history.edited else "rule:same-text")
        substantive = best_label(store, history, labels.get(history.nct_id))
        row = _describe(history)
        yield "amend_llm", split, row | _label_columns(substantive)
        yield "amend", split, row | _label_columns(substantive if split == "test" else any_change)


def _describe(history: History) -> dict[str, Any]:
    first = history.seen[0]
    return {name: getattr(first, name) for name in TRIAL_FIELDS} | {
        "first_seen": first.date,
        "follow_up_days": history.follow_up_days,
        "complete_history": history.complete,
        "versions": [{name: getattr(version, name) for name in _VERSION} for version in history.distinct],
    }


def _label_columns(label: Label) -> dict[str, Any]:
    return {"label": int(label.amended), "label_probability": label.probability, "label_source": label.source}
