"""`amendpp.compare`: what changed between two versions of criteria, and whether it matters."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Literal

from amendpp.criteria.screening import check_english
from amendpp.labels.direction import Direction, edit_direction, presence_direction
from amendpp.labels.edits import Edit, find_edits
from amendpp.labels.judge import Judge, default_judge

Kind = Literal["added", "removed", "modified", "cosmetic"]

# The rules that call an edit cosmetic can be wrong too, so no verdict on differing texts is quite certain.
_FLOOR_ODDS = 0.01
_MARKS = re.compile(r"[\s.,;:()\[\]'\"-]+")
_MAX_PROBABILITY = 0.999


@dataclass(slots=True)
class Change:
    """One change. A criterion that was split or merged has its parts joined in one text.

    Attributes:
        kind: "added", "removed", "modified", or "cosmetic" if it changes nothing for a patient.
        section: Where the criterion now stands, or last stood.
        old_text: The criterion before, or None if it is new. `old_start` and `old_end` index the old text as given.
        new_text: The criterion after, or None if it is gone, with `new_start` and `new_end`.
        reasons: Why it is of that kind, the main reason first.
        direction: "loosens" or "tightens", or None where that cannot be told.
    """

    kind: Kind
    section: str
    old_text: str | None
    new_text: str | None
    reasons: list[str]
    direction: Direction | None = None
    old_start: int | None = None
    old_end: int | None = None
    new_start: int | None = None
    new_end: int | None = None

    @property
    def reason(self) -> str:
        """The main reason."""
        return self.reasons[0]


@dataclass(slots=True)
class Comparison:
    """The changes between two versions. `probability` is that of a substantive amendment."""

    changes: list[Change]
    probability: float

    @property
    def amended(self) -> bool:
        """Whether any change is substantive."""
        return any(change.kind != "cosmetic" for change in self.changes)

    @property
    def confidence(self) -> float:
        """The probability that `amended` is right, from 0.5 to 1."""
        return self.probability if self.amended else 1 - self.probability

    @property
    def added(self) -> bool:
        """Whether a criterion was added."""
        return self._has("added")

    @property
    def removed(self) -> bool:
        """Whether a criterion was removed."""
        return self._has("removed")

    @property
    def modified(self) -> bool:
        """Whether a criterion changed its meaning."""
        return self._has("modified")

    def to_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        verdict = {name: getattr(self, name) for name in ("amended", "added", "removed", "modified", "confidence")}
        return verdict | {"changes": [asdict(change) | {"reason": change.reason} for change in self.changes]}

    def _has(self, kind: Kind) -> bool:
        return any(change.kind == kind for change in self.changes)


def compare(old_text: str, new_text: str, *, judge: Judge | None = None, screen: bool = True) -> Comparison:
    """Compare two versions of eligibility criteria, each in any layout. Nothing leaves the machine.

    The judge reads English only, so differing texts in another language are refused, unless `screen` is false.

    >>> change, = compare("Inclusion: Age at least 18", "Inclusion: Age ≥ 16").changes
    >>> change.kind, change.reason, change.direction
    ('modified', 'threshold', 'loosens')
    """
    if (edits := find_edits(old_text, new_text)) and screen:
        check_english(old_text)
        check_english(new_text)
    return judge_edits(edits, judge or default_judge())


def judge_edits(edits: list[Edit], judge: Judge) -> Comparison:
    """Decide on each edit. The rules' verdicts stand, and the model says how far to trust them."""
    if not edits:
        return Comparison([], 0.0)
    odds = [judge.odds(edit) for edit in edits]
    total = sum(odds) + _FLOOR_ODDS
    substantive = [bool(edit.reasons) or own >= 1 for edit, own in zip(edits, odds, strict=True)]
    if total >= 1 and not any(substantive):  # several doubtful edits add up: blame the likeliest
        substantive[odds.index(max(odds))] = True
    probability = min(total / (1 + total), _MAX_PROBABILITY)
    return Comparison(
        list(map(_change, edits, substantive)), max(probability, 0.5) if any(substantive) else probability
    )


def _change(edit: Edit, substantive: bool) -> Change:
    change = Change("cosmetic", edit.section, edit.old_text or None, edit.new_text or None, [])
    if edit.old:
        change.old_start, change.old_end = edit.old[0].start, edit.old[-1].end
    if edit.new:
        change.new_start, change.new_end = edit.new[0].start, edit.new[-1].end
    if not substantive:
        change.reasons = _cosmetic_reasons(edit)
    elif edit.residue.old and edit.residue.new:
        change.kind, change.reasons = "modified", edit.reasons or ["entity"]
        if "flipped" not in edit.features:
            change.direction = edit_direction(edit.residue, edit.section)
    else:
        added = bool(edit.residue.new)
        criterion = (edit.new if added else edit.old)[0]
        is_option = criterion.depth > 0 or criterion.text.endswith(":")
        change.kind, change.reasons = "added" if added else "removed", ["criterion"]
        change.direction = presence_direction(edit.residue.new or edit.residue.old, added=added, is_option=is_option)
    return change


def _cosmetic_reasons(edit: Edit) -> list[str]:
    if edit.residue.explained:
        return [*dict.fromkeys(edit.residue.explained), *["rewording"] * bool(edit.residue.hunks)]
    if edit.residue.hunks or _MARKS.sub("", edit.old_text).lower() != _MARKS.sub("", edit.new_text).lower():
        return ["rewording"]
    return ["spelling" if len(edit.old) == len(edit.new) else "layout"]
