"""Does an edit let more patients in, or fewer? None wherever that cannot be told.

An edit first makes the group that a criterion describes wider (+1) or narrower (-1). A wider inclusion loosens
eligibility, a wider exclusion tightens it, and a negation before the edit turns that round.
"""

from bisect import bisect_left
from typing import Literal

from amendpp.labels.residue import Hunk, Residue
from amendpp.labels.terms import is_number
from amendpp.labels.vocabulary import CONNECTIVES, HOURS, NEGATIONS, PERMISSIVE, QUALIFIERS, UNITS

Direction = Literal["loosens", "tightens"]

# The sign of the effect of raising the number that follows.
_BOUNDS = {"≥": -1, ">": -1, "minimum": -1, "≤": 1, "<": 1, "within": 1, "maximum": 1}
_INCLUSIVE = {("<", "≤"): 1, (">", "≥"): 1, ("≤", "<"): -1, ("≥", ">"): -1}


def edit_direction(residue: Residue, section: str) -> Direction | None:
    """The direction of a modified criterion, if all its hunks have one and they agree."""
    # "... is allowed" and "outside 18 to 30" read the other way round.
    if not (PERMISSIVE - NEGATIONS | {"outside"}).isdisjoint(residue.new):
        return None
    negations = [position for position, term in enumerate(residue.new) if term in ("not", "except")]
    effects = set()
    for hunk in residue.hunks:
        before = negations[: min(2, bisect_left(negations, hunk.to))]
        if len(before) > 1 or (before and not _governs(residue.new[before[0] : hunk.to + 1], section)):
            return None
        if not (widening := _widening(hunk, residue)):
            return None
        effects.add(-widening if before else widening)
    if len(effects) != 1:
        return None
    return "loosens" if (effects == {1}) != (section == "exclusion") else "tightens"


def presence_direction(terms: list[str], *, added: bool, is_option: bool) -> Direction | None:
    """A new requirement or exclusion tightens. An allowance, or an item of a list of options, may do either."""
    if is_option or not PERMISSIVE.isdisjoint(terms):
        return None
    return "tightens" if added else "loosens"


def _governs(clause: list[str], section: str) -> bool:
    """Whether the negation that opens `clause` surely applies at its end.

    "No surgery for 4 weeks" grows stricter with the number, and a "no" among the exclusions is often just a habit.
    """
    return "and" not in clause and (clause[0] == "except" or (section != "exclusion" and "within" in clause))


def _widening(hunk: Hunk, residue: Residue) -> int:
    gone, came = hunk.gone, hunk.came
    if gone and came and is_number(gone[0]) and is_number(came[0]):
        return _number_widening(hunk, residue)
    if len(gone) == len(came) == 1:
        if gone[0] in HOURS and came[0] in HOURS and hunk.to and is_number(residue.new[hunk.to - 1]):
            return _sign(HOURS[came[0]] - HOURS[gone[0]]) * _bound(residue.new, hunk.to - 1)
        return _INCLUSIVE.get((gone[0], came[0])) or {("and", "or"): 1, ("or", "and"): -1}.get((gone[0], came[0]), 0)
    if gone and came:
        return 0
    changed, sign = (came, 1) if came else (gone, -1)
    if QUALIFIERS.issuperset(changed) and QUALIFIERS.isdisjoint({*residue.new} - {*changed}):
        return -sign
    if len(changed) > 1 and "or" in (changed[0], changed[-1]) and NEGATIONS.isdisjoint(changed):
        return sign
    return -sign if len(changed) > 1 and changed[0] in ("within", "except") else 0


def _number_widening(hunk: Hunk, residue: Residue) -> int:
    gone, came = hunk.gone, hunk.came
    if len(gone) == len(came) == 2 and all(map(is_number, gone + came)):  # both ends of a range
        low, high = float(gone[0]) - float(came[0]), float(came[1]) - float(gone[1])
        return _sign(low) if _sign(low) == _sign(high) else 0
    if gone[1:] == came[1:] == []:
        rise = _sign(float(came[0]) - float(gone[0]))
    elif len(gone) == len(came) == 2 and gone[1] in HOURS and came[1] in HOURS:
        rise = _sign(float(came[0]) * HOURS[came[1]] - float(gone[0]) * HOURS[gone[1]])
    else:
        return 0
    return rise * _bound(residue.new, hunk.to)


def _bound(terms: list[str], position: int) -> int:
    """+1 if the number at `position` is an upper bound, -1 if a lower one, and 0 if neither."""
    before = [
        term
        for term in terms[max(0, position - 3) : position]
        if term not in UNITS and term not in ("grade", "age", "prior", "last", "past")
    ]
    after = [term for term in terms[position + 1 : position + 4] if term not in UNITS and term not in CONNECTIVES]
    if before and before[-1] in _BOUNDS:
        return _BOUNDS[before[-1]]
    number = float(terms[position])
    before = [term for term in before if term not in CONNECTIVES]
    if before and is_number(before[-1]) and float(before[-1]) < number:
        return int(_BOUNDS.keys().isdisjoint(before))  # the top of a range, unless it is a ratio such as "≥ 1:80"
    return (
        -1
        if after and is_number(after[0]) and float(after[0]) > number and "x" not in terms[position : position + 2]
        else 0
    )


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)
