"""Why an edit matters, read from its residue. These rules are certain: what they find is never cosmetic."""

from amendpp.labels.residue import Hunk, Residue, negates
from amendpp.labels.terms import is_number
from amendpp.labels.vocabulary import COMPARATORS, CONNECTIVES, HOURS, NEGATIONS, QUALIFIERS, SIGNS, UNITS


def certain_reasons(residue: Residue, net: set[str]) -> list[str]:
    """Any of "threshold", "time window", "unit", "sign", "negation", "and/or" and "entity", given the `net` change."""
    reasons = []
    for hunk in residue.hunks:
        if _changes_quantity(hunk, residue, net):
            reasons.append("time window" if _is_time(hunk, residue) else "threshold")
        elif _changes_unit(hunk, residue):
            reasons.append("unit")
        if _swaps(hunk, SIGNS) or (not SIGNS.isdisjoint(net) and _is_only(hunk, SIGNS)):
            reasons.append("sign")
        if len(hunk.gone) == len(hunk.came) == 1:
            if negates(hunk.gone[0], hunk.came[0]) and NEGATIONS.isdisjoint(net):
                reasons.append("negation")
            elif {*hunk.gone, *hunk.came} == {"and", "or"}:
                reasons.append("and/or")
            elif all(not term.isalpha() and term.isalnum() and not is_number(term) for term in hunk.gone + hunk.came):
                reasons.append("entity")  # "CD4" to "CD8", or stage "IIIA" to "IIIB"
        if not QUALIFIERS.isdisjoint(net) and _is_only(hunk, QUALIFIERS | CONNECTIVES):
            reasons.append("entity")
    if _changes_negation(residue, net):
        reasons.append("negation")
    return list(dict.fromkeys(reasons))


def _changes_quantity(hunk: Hunk, residue: Residue, net: set[str]) -> bool:
    """A number or comparator took another's place, or came or went. A bare number may be list numbering."""
    gone, came = ([term for term in side if term in COMPARATORS or is_number(term)] for side in (hunk.gone, hunk.came))
    if gone == came:
        return False
    if gone and came:
        return not net.isdisjoint(gone + came) or len(hunk.gone) == len(hunk.came) == len(gone)
    side, start, size = (residue.old, hunk.at, len(hunk.gone)) if gone else (residue.new, hunk.to, len(hunk.came))
    for position in range(start, start + size):
        term = side[position]
        if term in net and term in COMPARATORS - {"="}:
            return True
        if term in net and is_number(term):
            before, after = ("".join(side[at : at + 1]) or "." for at in (position - 1, position + 1))
            if after in UNITS or "or" in (before, after) or is_number(before) or is_number(after):
                return True
    return False


def _is_time(hunk: Hunk, residue: Residue) -> bool:
    for side, start, changed in ((residue.new, hunk.to, hunk.came), (residue.old, hunk.at, hunk.gone)):
        unit = next((term for term in side[start : start + len(changed) + 2] if term in UNITS), None)
        if unit:
            return unit in HOURS and "age" not in side[max(0, start - 5) : start + len(changed) + 4]
    return False


def _changes_unit(hunk: Hunk, residue: Residue) -> bool:
    return _swaps(hunk, UNITS) and any(map(is_number, residue.old[max(0, hunk.at - 3) : hunk.at + 1]))


def _swaps(hunk: Hunk, kind: frozenset[str]) -> bool:
    gone, came = kind.intersection(hunk.gone), kind.intersection(hunk.came)
    return bool(gone - came and came - gone)


def _is_only(hunk: Hunk, kind: frozenset[str]) -> bool:
    return kind.issuperset(hunk.gone) and kind.issuperset(hunk.came)


def _changes_negation(residue: Residue, net: set[str]) -> bool:
    """A negation came or went, unless a prefix took over its job: "not able" is "unable"."""
    if NEGATIONS.isdisjoint(net):
        return any(_is_only(hunk, NEGATIONS) for hunk in residue.hunks) and len(residue.hunks) == 2
    return not any(
        "not" in hunk.gone + hunk.came
        and any(negates(word, other) for word in hunk.gone[:4] for other in hunk.came[:4])
        for hunk in residue.hunks
    )
