"""Histories to dataset rows. This is the one generator behind `build`, the demo and the loading script."""

from collections.abc import Iterator, Mapping
from typing import Any

from datasets import ClassLabel, Features, List, Value

from amendpp.dataset.selection import Recipe
from amendpp.labels.verdicts import best_label
from amendpp.records import History
from amendpp.records.assignments import Label, read_labels
from amendpp.records.types import TRIAL_FIELDS
from amendpp.registry import Store

CONFIGS = ("amend_llm", "amend")
LABELS = ["unchanged", "amended"]

_TEXT, _TEXTS = Value("string"), List(Value("string"))
_STRUCTURED = {"minimum_age": _TEXT, "maximum_age": _TEXT, "sex": _TEXT, "healthy_volunteers": Value("bool")}
_DETAILS = {"official_title": _TEXT, "brief_summary": _TEXT, "detailed_description": _TEXT, **_STRUCTURED}
_VERSION = {
    "date": Value("date32"),
    "registry_version": Value("int32"),
    "overall_status": _TEXT,
    "eligibility_criteria": _TEXT,
    **_STRUCTURED,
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
        **_DETAILS,
        "label": ClassLabel(names=LABELS),
        "label_probability": Value("float32"),
        "label_source": _TEXT,
        "registry_label": Value("bool"),
        "first_seen": Value("date32"),
        "last_seen": Value("date32"),
        "follow_up_days": Value("int32"),
        "complete_history": Value("bool"),
        "last_status": _TEXT,
        "mesh_terms": _TEXTS,
        "versions": List(_VERSION),
    }
)


def generate_rows(store: Store, recipe: Recipe, splits: Mapping[str, str]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield `(config, split, row)` for each config and each trial in `splits`. Both configs have the same test rows."""
    labels = read_labels(recipe.labels) if recipe.labels else {}
    for whole in store.histories():
        if not (split := splits.get(whole.nct_id)):
            continue
        history = recipe.observed(whole)
        any_change = Label.certain(history.edited, "rule:text-differs" if history.edited else "rule:same-text")
        # A given label is about the last criteria, so it does not hold if an edit was cut off.
        given = labels.get(whole.nct_id) if len(history.distinct) == len(whole.distinct) else None
        substantive = best_label(store, history, given)
        row = _describe(history, whole)
        yield "amend_llm", split, row | _label_columns(substantive)
        yield "amend", split, row | _label_columns(substantive if split == "test" else any_change)


def _describe(history: History, whole: History) -> dict[str, Any]:
    first = history.seen[0]
    return {name: getattr(first, name) for name in (*TRIAL_FIELDS, *_DETAILS)} | {
        "registry_label": whole.registry_label,
        "first_seen": first.date,
        "last_seen": history.last_seen,
        "follow_up_days": history.follow_up_days,
        "complete_history": whole.complete,
        "last_status": whole.latest("overall_status"),
        "mesh_terms": whole.latest("mesh_terms") or (),
        "versions": [{name: getattr(version, name) for name in _VERSION} for version in history.distinct],
    }


def _label_columns(label: Label) -> dict[str, Any]:
    return {"label": int(label.amended), "label_probability": label.probability, "label_source": label.source}
