"""What is left of an edit once spelling, abbreviations and moved words are explained."""

import re
from collections import Counter
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA, LCSseq

from amendpp.labels.terms import is_number, term_of
from amendpp.labels.vocabulary import (
    COMPARATORS,
    CONNECTIVES,
    FILLERS,
    FUNCTION_WORDS,
    NEGATING_PREFIXES,
    NEGATIONS,
    SIGNS,
    UNITS,
)

_ABBREVIATION = re.compile(r"[A-Z](?<!\w[A-Z])[a-z]{0,2}[A-Z0-9][A-Za-z0-9]{0,7}\b")
_ENDING = re.compile(r"(?:ed?|ing|ly|al|ion|ment)\Z")
# Two words that differ in these are no typo: "hypertension" and "hypotension".
_PREFIX = re.compile("hyper|hypo|micro|macro|milli|intra|inter|extra|pre|post|peri|endo|ecto|uni|in|ex|de|ab|ad")
_LOGIC = COMPARATORS | NEGATIONS | SIGNS
_NEARBY = 10
# Each duration in minutes or in months, which do not convert exactly.
_EXACT = {"minute": (0, 1), "hour": (0, 60), "day": (0, 1440), "week": (0, 10080), "month": (1, 1), "year": (1, 12)}
_MAX_EXPLAINED = 60
"""A longer hunk is a rewrite, and is not searched for abbreviations or typos."""


@dataclass(slots=True)
class Hunk:
    """Terms that went and came at one place. `at` and `to` are that place in the old and the new terms."""

    at: int
    to: int
    gone: list[str]
    came: list[str]


@dataclass(slots=True)
class Residue:
    """The hunks between two lists of terms, less what was explained, and each explanation that was used."""

    old: list[str]
    new: list[str]
    hunks: list[Hunk] = field(default_factory=list)
    explained: list[str] = field(default_factory=list)
    abbreviations: dict[str, str] = field(default_factory=dict)

    def net(self) -> tuple[list[str], list[str]]:
        """The terms that went and those that came, less any that only moved."""
        gone = [term for hunk in self.hunks for term in hunk.gone]
        came = [term for hunk in self.hunks for term in hunk.came]
        if {*gone}.isdisjoint(came):
            return gone, came
        surplus = Counter(gone)
        surplus.subtract(came)
        return [*surplus.elements()], [*(-surplus).elements()]


def find_residue(old: list[str], new: list[str], text: str) -> Residue:
    """Diff two lists of terms. `text` holds both originals, whose letter case shows which words are abbreviations."""
    old, new = [term for term in old if term not in FILLERS], [term for term in new if term not in FILLERS]
    residue = Residue(old, new)
    if old == new:
        return residue
    if not (old and new):
        return Residue(old, new, [Hunk(0, 0, old, new)])
    at = to = 0
    abbreviations = residue.abbreviations = _abbreviations(text)
    for old_start, new_start, size in LCSseq.editops(old, new).as_matching_blocks():
        hunk = Hunk(at, to, old[at:old_start], new[to:new_start])
        if 0 < len(hunk.gone) + len(hunk.came) <= _MAX_EXPLAINED:
            if hunk.gone and hunk.came:
                _explain_spelling(hunk, residue)
            if abbreviations:
                _explain_abbreviations(hunk, residue, abbreviations)
        if (hunk.gone or hunk.came) and not _restates(hunk):
            residue.hunks.append(hunk)
        at, to = old_start + size, new_start + size
    return residue


def _restates(hunk: Hunk) -> bool:
    """Whether a hunk says the same in other terms: "4 weeks" is exactly "28 days"."""
    if len(hunk.gone) == len(hunk.came) == 2 and is_number(hunk.gone[0]) and is_number(hunk.came[0]):
        was, now = _EXACT.get(hunk.gone[1]), _EXACT.get(hunk.came[1])
        return bool(was and now and was[0] == now[0] and float(hunk.gone[0]) * was[1] == float(hunk.came[0]) * now[1])
    return {*hunk.gone, *hunk.came} in ({"≤", "within"}, {"not", "non"}) and len(hunk.gone) == len(hunk.came)


def negates(first: str, second: str) -> bool:
    """Whether one word is the other with a negating prefix: "able" and "unable"."""
    short, long = sorted((first, second), key=len)
    return len(short) > 3 and long.endswith(short) and long.removesuffix(short) in NEGATING_PREFIXES


def _explain_spelling(hunk: Hunk, residue: Residue) -> None:
    both_numbers = is_number(hunk.gone[0]) and is_number(hunk.came[0])
    if "".join(hunk.gone) == "".join(hunk.came) and not both_numbers:  # "co infection"
        hunk.gone, hunk.came = [], []
        residue.explained.append("spelling")
    for word in hunk.gone[:]:
        if len(word) > 4 and (other := next((other for other in hunk.came if _respells(word, other)), None)):
            hunk.gone.remove(word)
            hunk.came.remove(other)
            residue.explained.append("spelling")


def _respells(first: str, second: str) -> bool:
    if first == second or len(second) < 4 or not (first + second).isalpha() or {first, second} <= UNITS:
        return False
    # Any looser, and "prednisone" is a typo for "prednisolone", or "nulliparous" for "multiparous".
    slips = 2 if len(first) > 9 and abs(len(first) - len(second)) < 2 else 1
    if first[0] != second[0] or OSA.distance(first, second, score_cutoff=2) > slips:
        stem = _ENDING.sub("", first)
        return len(stem) > 4 and stem == _ENDING.sub("", second)  # "enrolled" and "enrolling"
    prefixes = [_PREFIX.match(word) for word in (first, second)]
    return not negates(first, second) and not (prefixes[0] and prefixes[1] and prefixes[0][0] != prefixes[1][0])


def _abbreviations(text: str) -> dict[str, str]:
    """The term of each abbreviation in `text`, with the letters that its long form must have."""
    return {
        term: word.rstrip("s").lower()
        for word in _ABBREVIATION.findall(text)
        if not is_number(term := term_of(word.lower()))
    }


def _explain_abbreviations(hunk: Hunk, residue: Residue, abbreviations: dict[str, str]) -> None:
    """Take out long forms and their abbreviations, where the other version has one of the two."""
    sides = (hunk.came, hunk.gone, residue.old, hunk.at), (hunk.gone, hunk.came, residue.new, hunk.to)
    for own, other, other_terms, place in sides:
        if not own:
            continue
        nearby = other_terms[max(0, place - _NEARBY) : place + len(other) + _NEARBY]
        for short in dict.fromkeys(term for term in nearby if term in abbreviations):
            if span := _long_form(abbreviations[short], own, nearby):
                del own[span]
                (other if short in other else own if short in own else [short]).remove(short)
                residue.explained.append("abbreviation")
        for short in [term for term in own if term in abbreviations]:
            if other_terms[place - 1 : place] == [short] or _long_form(abbreviations[short], nearby, []):
                own.remove(short)
                residue.explained.append("abbreviation")


def _long_form(letters: str, words: list[str], context: list[str]) -> slice | None:
    """Where `words` spell out `letters`. The diff may have left part of the long form in `context`."""
    for start, first in enumerate(words):
        if first[0] != letters[0] or first == letters or first in FUNCTION_WORDS:
            continue
        end, rest, misses = start + 1, letters[1:], 0
        for position in range(start + 1, len(words)):
            word = words[position]
            if word in _LOGIC - SIGNS or word == letters or not rest or (is_number(word) and word not in rest):
                break
            if word[0] in rest and word not in CONNECTIVES:
                end, rest = position + 1, rest[rest.index(word[0]) + 1 :]
            elif (misses := misses + 1) > 2:
                break
        spelled = iter("".join(words[start:end]) + "".join(word[0] for word in context if rest and word[0] == rest[-1]))
        if all(letter in spelled for letter in letters) and (
            end - start > 1 or len(first) > 9 or (len(letters) == 2 and not rest)
        ):
            return slice(start, end)
    return None
