"""The edits between two versions, each with what the rules make of it and its features for the judge's model."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from amendpp.criteria import Criterion
from amendpp.criteria.alignment import align
from amendpp.criteria.outline import outline
from amendpp.criteria.parser import criteria_of
from amendpp.criteria.sameness import same_outlined
from amendpp.criteria.screening import is_placeholder
from amendpp.labels.reasons import certain_reasons
from amendpp.labels.residue import Residue, find_residue
from amendpp.labels.terms import is_number, terms
from amendpp.labels.vocabulary import COMPARATORS, CONNECTIVES, FUNCTION_WORDS, GENERIC, NEGATIONS, SIGNS

_BOILERPLATE = re.compile(
    r"\W*(?:note\W+)?(?:other|additional)\b.{0,60}\bcriteria\b.{0,20}(?:appl(?:y|ied)|exist)\W*"
    r"|.{0,30}\bnot specified\W*",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")
_MAX_WORD_FEATURES = 12
_ORDERED = NEGATIONS | SIGNS | COMPARATORS | {"prior", "after"}


@dataclass(slots=True)
class Edit:
    """Criteria that differ between two versions. One side is empty for an addition or a removal.

    `reasons` are the rules' findings, which make it substantive. With none, `features` leave it to the model, and an
    edit that has no features either is certainly cosmetic.
    """

    old: list[Criterion]
    new: list[Criterion]
    old_text: str
    new_text: str
    residue: Residue
    gone: list[str]
    came: list[str]
    reasons: list[str] = field(default_factory=list)
    features: dict[str, float] = field(default_factory=dict)

    @property
    def section(self) -> str:
        """Where the criterion now stands, or last stood."""
        return (self.new or self.old)[0].section


def find_edits(old_text: str, new_text: str) -> list[Edit]:
    """Align two versions, and describe what differs. Texts that differ only in layout have no edits."""
    old_outline, new_outline = outline(old_text), outline(new_text)
    if same_outlined(old_text, new_text, old_outline, new_outline):
        return []
    old, new = criteria_of(old_outline, with_headings=True), criteria_of(new_outline, with_headings=True)
    read = cache(terms)
    edits = []
    kept = cache(lambda: {criterion.text for criterion in old} & {criterion.text for criterion in new})
    for match in align(old, new, lambda text: {*read(text)} - FUNCTION_WORDS):
        if len(match.old) == len(match.new) == 1:
            was, now = old[match.old[0]], new[match.new[0]]
            if was.text == now.text and (was.section == now.section or "other" in (was.section, now.section)):
                if (
                    was.parent is not None
                    and now.parent is not None
                    and _changes_parent(old[was.parent], new[now.parent], kept)
                ):
                    edits.append(_describe([was], [now], read))
                    edits[-1].reasons, edits[-1].features = ["moved"], {"modified": 1.0, "rules": 1.0}
                continue
        edits.append(_describe([old[at] for at in match.old], [new[at] for at in match.new], read))
    _add_context(edits)
    return edits


def _changes_parent(was: Criterion, now: Criterion, kept: Callable[[], set[str]]) -> bool:
    """Whether an item went from one list to another, as from "Cohort A:" to "Cohort B:", and not just with its own."""
    return was.text != now.text and {was.text, now.text} <= kept()


def _describe(old: list[Criterion], new: list[Criterion], read: Callable[[str], list[str]]) -> Edit:
    old_text, new_text = (" ".join([criterion.text for criterion in side]) for side in (old, new))
    old_terms, new_terms = (
        [term for item in side if not _says_nothing(item.text) for term in read(item.text)] for side in (old, new)
    )
    residue = find_residue(old_terms, new_terms, f"{old_text} {new_text}")
    edit = Edit(old, new, old_text, new_text, residue, *residue.net())
    flipped = False
    if old and new:
        edit.reasons = certain_reasons(residue, {*edit.gone, *edit.came}) if residue.hunks else []
        flipped = _flip_sections(edit)
    if edit.reasons or flipped or (residue.hunks and not _only_reorders(edit)):
        edit.features = _features(edit) | ({"flipped": 1.0} if flipped else {})
    return edit


def _only_reorders(edit: Edit) -> bool:
    """Whether a plain list was put in another order. Anywhere else, order may carry meaning."""
    present = {*edit.residue.new}
    plain = len(present & CONNECTIVES) == 1 and present.isdisjoint(_ORDERED) and not any(map(is_number, present))
    return plain and not (edit.gone or edit.came)


def _says_nothing(text: str) -> bool:
    return len(text) < 120 and (is_placeholder(text) or _BOILERPLATE.fullmatch(text) is not None)


def _flip_sections(edit: Edit) -> bool:
    """Note a move between inclusion and exclusion. With a negation added or dropped, it may say the same."""
    if edit.old[0].section == edit.new[0].section:
        return False
    was, now = ({criterion.section for criterion in side} for side in (edit.old, edit.new))
    if ("exclusion" in was) == ("exclusion" in now) or len(was | now) != 2 or was & now:
        return False
    if "negation" in edit.reasons:
        edit.reasons.remove("negation")
    elif "other" not in was | now:
        edit.reasons.insert(0, "moved")
    return True


def _features(edit: Edit) -> dict[str, float]:
    residue = edit.residue
    kind = "modified" if edit.old and edit.new else "added" if edit.new else "removed"
    gone, came = ([term for term in side if term not in CONNECTIVES] for side in (edit.gone, edit.came))
    words = gone + came
    features = {
        kind: 1.0,
        f"{kind}:gone": math.log1p(len(gone)),
        f"{kind}:came": math.log1p(len(came)),
        "no words": float(not words),
        "names": math.log1p(len([word for word in words if len(word) > 2 and word not in GENERIC])),
        "numbers": math.log1p(sum(map(is_number, words))),
        "lead-in": float((edit.new_text or edit.old_text).endswith(":") and kind != "modified"),
        "rules": float(bool(edit.reasons)),
    }
    features |= {f"rule:{reason}": 1.0 for reason in edit.reasons}
    if kind == "modified":
        features |= {name: math.log1p(residue.explained.count(name)) for name in residue.explained}
        features |= _modification_features(edit, gone, came)
    if len(words) <= _MAX_WORD_FEATURES:
        features |= {f"word:{word}": len(words) ** -0.5 for word in words if not is_number(word)}
    return features


def _modification_features(edit: Edit, gone: list[str], came: list[str]) -> dict[str, float]:
    residue, text = edit.residue, f"{edit.old_text} {edit.new_text}"
    words = gone + came
    bracketed = "".join(_BRACKETED.findall(text)).lower() if words and ("(" in text or "[" in text) else ""
    sides = [hunk.gone or hunk.came for hunk in residue.hunks if not (hunk.gone and hunk.came)]
    # A long form stands right before its bracketed abbreviation, even where its initials do not match.
    before_bracket = sum(
        f"({residue.new[end]}" in bracketed
        for hunk in residue.hunks
        if hunk.came and (end := hunk.to + len(hunk.came)) < len(residue.new)
    )
    return {
        "share": len(words) / (len(residue.old) + len(residue.new) or 1),
        "replaced": math.log1p(min(len(gone), len(came))),
        "bracketed": sum(word in bracketed for word in words) / len(words) if bracketed else 0.0,
        "long form": float(before_bracket > 0),
        "alternative": float(any(len(side) > 1 and not CONNECTIVES.isdisjoint((side[0], side[-1])) for side in sides)),
        "regrouped": float(len(edit.old) != len(edit.new)),
        "repeated": (len({*gone} & {*residue.new}) + len({*came} & {*residue.old})) / (len(words) or 1),
    }


def _add_context(edits: list[Edit]) -> None:
    """What the other edits say of each: words that only moved between criteria, and a copy-edit of the whole text."""
    doubtful = [edit for edit in edits if edit.features]
    if not doubtful:
        return
    all_gone = {term for edit in doubtful for term in edit.gone}
    all_came = {term for edit in doubtful for term in edit.came}
    copy_edits = sum(bool(edit.residue.explained) or not edit.features for edit in edits)
    shared = {"copy-edits": math.log1p(copy_edits), "edits": math.log(len(doubtful))}
    for edit in doubtful:
        gone, came = {*edit.gone}, {*edit.came}
        edit.features |= shared
        edit.features["elsewhere"] = (len(gone & all_came) + len(came & all_gone)) / (len(gone) + len(came) or 1)
