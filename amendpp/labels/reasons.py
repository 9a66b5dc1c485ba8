"""Why an edit matters, read from its residue. These rules are certain: what they find is never cosmetic."""

from collections.abc import Callable

from amendpp.labels.residue import Hunk, Residue, negates
from amendpp.labels.terms import is_number
from amendpp.labels.vocabulary import (
    COMPARATORS,
    CONNECTIVES,
    GENERIC,
    HOURS,
    NEGATIONS,
    OPPOSITES,
    QUALIFIERS,
    SIGNS,
    UNITS,
)

_NOT_NAMES = COMPARATORS | CONNECTIVES | (UNITS - {"hour"})  # "HR" is also a hormone receptor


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
        if len(hunk.gone) == len(hunk.came) == 1 and (reason := _one_for_one(hunk, residue, net)):
            reasons.append(reason)
        if _swaps_opposites(hunk) or _changes_scope(hunk, net):
            reasons.append("entity")
    if net <= CONNECTIVES:  # the same terms, in another order
        if _rebinds(residue, SIGNS.__contains__):
            reasons.append("sign")
        if _rebinds(residue, is_number):
            reasons.append("threshold")
    if _changes_negation(residue, net):
        reasons.append("negation")
    return list(dict.fromkeys(reasons))


def _one_for_one(hunk: Hunk, residue: Residue, net: set[str]) -> str | None:
    pair = hunk.gone + hunk.came
    if negates(*pair) and NEGATIONS.isdisjoint(net):
        return "negation"
    if {*pair} == CONNECTIVES:
        return "and/or"
    # Two codes: "AST" for "ALT", stage "IIIA" for "IIIB", vitamin "D" for "K".
    coded = (
        term in residue.abbreviations or (term.isalnum() and not term.isalpha()) or (len(term) == 1 and hunk.at)
        for term in pair
    )
    return (
        "entity"
        if all(coded) and not any(is_number(term) or term in COMPARATORS or term in UNITS for term in pair)
        else None
    )


def _changes_scope(hunk: Hunk, net: set[str]) -> bool:
    """A qualifier came or went, or a named alternative did: "MRI" against "MRI or CT"."""
    terms = hunk.gone + hunk.came
    if not QUALIFIERS.isdisjoint(net) and _is_only(hunk, QUALIFIERS | CONNECTIVES):
        return True
    named = len(terms) == 2 and net.issuperset(terms) and GENERIC.isdisjoint(terms) and not any(map(is_number, terms))
    return named and "or" in terms and not (hunk.gone and hunk.came)


def _swaps_opposites(hunk: Hunk) -> bool:
    gone = {OPPOSITES[term]: term for term in hunk.gone if term in OPPOSITES}
    return (
        bool(gone) and len(hunk.gone) < 4 and any(gone.get(OPPOSITES.get(term, -1), term) != term for term in hunk.came)
    )


def _rebinds(residue: Residue, is_value: Callable[[str], bool]) -> bool:
    """Whether values now follow other names: "ER+, HER2-" against "HER2+, ER-"."""
    bindings = []
    for side in (residue.old, residue.new):
        name, found = "", set()
        for term in side:
            if is_value(term):
                found.add((name, term))
            elif term not in _NOT_NAMES:
                name = term
        bindings.append(found)
    old, new = bindings
    return old != new and len({value for _, value in old}) > 1 and dict(old).keys() == dict(new).keys()


def _changes_quantity(hunk: Hunk, residue: Residue, net: set[str]) -> bool:
    """A number or comparator took another's place, or came or went. A bare number may be list numbering."""
    gone, came = ([term for term in side if term in COMPARATORS or is_number(term)] for side in (hunk.gone, hunk.came))
    if gone == came:  # unless "0 or 2" became "0 to 2"
        around = (
            residue.old[max(0, hunk.at - 1) : hunk.at]
            + residue.new[hunk.to + len(hunk.came) : hunk.to + len(hunk.came) + 1]
        )
        return hunk.gone + hunk.came == ["or"] and sum(map(is_number, around)) == 2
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
    extends = hunk.at > 0 and residue.old[hunk.at - 1] in UNITS and hunk.gone + hunk.came in (["kg"], ["m2"])  # "mg/kg"
    return (extends or _swaps(hunk, UNITS)) and any(map(is_number, residue.old[max(0, hunk.at - 3) : hunk.at + 1]))


def _swaps(hunk: Hunk, kind: frozenset[str]) -> bool:
    gone, came = kind.intersection(hunk.gone), kind.intersection(hunk.came)
    return bool(gone - came and came - gone)


def _is_only(hunk: Hunk, kind: frozenset[str]) -> bool:
    return kind.issuperset(hunk.gone) and kind.issuperset(hunk.came)


def _changes_negation(residue: Residue, net: set[str]) -> bool:
    """A negation came or went, unless a prefix took over its job: "not able" is "unable"."""
    if NEGATIONS.isdisjoint(net) or net & NEGATIONS == {"not", "non"}:
        return any(_is_only(hunk, NEGATIONS) for hunk in residue.hunks) and len(residue.hunks) == 2
    return not any(
        not NEGATIONS.isdisjoint(hunk.gone + hunk.came)
        and any(negates(word, other) for word in hunk.gone[:4] for other in hunk.came[:4])
        for hunk in residue.hunks
    )
