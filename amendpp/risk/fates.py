"""What became of each criterion of a trial's first draft."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from amendpp.criteria import Criterion, parse_criteria
from amendpp.labels import Change, compare


class Fates(NamedTuple):
    """The first criteria, the change that modified or removed each (None if it was kept), and whether any was added."""

    criteria: list[Criterion]
    changes: list[Change | None]
    added: bool

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Fates":
        """Align a dataset row's first criteria with its last. In a trial labelled unchanged, all were kept."""
        first = row["eligibility_criteria"] or ""
        criteria = parse_criteria(first)
        last = row["versions"][-1]["eligibility_criteria"] or ""
        changes = compare(first, last, screen=False).changes if row["label"] else []
        edits = [change for change in changes if change.kind in ("modified", "removed")]
        own = [next((edit for edit in edits if _touches(edit, criterion)), None) for criterion in criteria]
        return cls(criteria, own, any(change.kind == "added" for change in changes))

    @property
    def edited(self) -> list[bool]:
        """Whether each criterion was modified or removed."""
        return [change is not None for change in self.changes]


def fate_of(change: Change | None) -> str:
    """One of "kept", "dropped", "loosened", "tightened" and, where the direction cannot be told, "changed"."""
    if change is None or change.kind == "removed":
        return "dropped" if change else "kept"
    return {"loosens": "loosened", "tightens": "tightened", None: "changed"}[change.direction]


def _touches(change: Change, criterion: Criterion) -> bool:
    return (change.old_start or 0) < criterion.end and criterion.start < (change.old_end or 0)
