"""A stored trial's changes from version to version, in its criteria and its structured eligibility fields."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from amendpp.errors import InputError
from amendpp.labels.comparison import Change, Comparison, compare
from amendpp.labels.direction import Direction
from amendpp.labels.vocabulary import HOURS
from amendpp.records import History, Version
from amendpp.registry import Store

_FIELDS = {
    "minimum_age": "Minimum age",
    "maximum_age": "Maximum age",
    "sex": "Sex",
    "healthy_volunteers": "Healthy volunteers",
}
_SPELLED = {None: "no limit", True: "yes", False: "no"}
_CERTAIN = 0.999


class Step(NamedTuple):
    """A version, and how it differs from the one before."""

    version: Version
    comparison: Comparison


def stored_timeline(nct_id: str) -> tuple[History, list[Step]]:
    """The history of a trial in the store, and its steps."""
    with Store() as store:
        history = store.history(nct_id)
    if not history or not history.seen:
        raise InputError(f"the store has no criteria for {nct_id}: run `amendpp harvest {nct_id}` first")
    return history, list(timeline(history))


def timeline(history: History) -> Iterator[Step]:
    """Each version that changed something. One whose criteria were not seen is passed over."""
    for old, new in pairwise(history.seen):
        if (comparison := compare_versions(old, new)).changes:
            yield Step(new, comparison)


def compare_versions(old: Version, new: Version, *, screen: bool = False) -> Comparison:
    """`compare`, and the structured fields too where both records have them."""
    texts = old.eligibility_criteria or "", new.eligibility_criteria or ""
    comparison = Comparison([], 0.0) if texts[0] == texts[1] else compare(*texts, screen=screen)
    if structured := list(_structured_changes(old, new)):
        return Comparison(comparison.changes + structured, _CERTAIN)
    return comparison


def _structured_changes(old: Version, new: Version) -> Iterator[Change]:
    for name, title in _FIELDS.items():
        was, now = getattr(old, name), getattr(new, name)
        is_age = name.endswith("age")
        # Every record states a sex. Where that was read, a missing age is no limit, and not merely unknown.
        if was == now or (None in (was, now) and not (is_age and old.sex and new.sex)):
            continue
        widening = _openness(name, now) - _openness(name, was)
        if widening or not is_age:  # "12 Months" is "1 Years"
            direction: Direction | None = "loosens" if widening > 0 else "tightens" if widening else None
            old_text, new_text = (f"{title}: {_SPELLED.get(value, str(value).lower())}" for value in (was, now))
            yield Change("modified", "structured", old_text, new_text, ["threshold" if is_age else "entity"], direction)


def _openness(name: str, value: str | bool | None) -> float:
    """A number that grows as a field lets more people in."""
    if not name.endswith("age"):
        return value in ("ALL", True)
    number, _, unit = str(value).partition(" ")
    if not number.isdigit():
        return 0.0 if name == "minimum_age" else 1e12
    return int(number) * HOURS.get(unit.lower().rstrip("s"), HOURS["year"]) * (-1 if name == "minimum_age" else 1)
