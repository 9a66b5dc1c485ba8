"""Evidence in plain words, the same in the terminal and on the page."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from rapidfuzz.distance import LCSseq

from amendpp.labels import Change, Comparison

CAVEAT = (
    "The risk is an association, not advice. A shorter list scores lower, but deleting a criterion is no improvement:"
    " many keep patients safe."
)
_NOTICEABLE = 1.05


def describe_group(group: Mapping[str, Any]) -> str:
    """One group of comparable trials."""
    name = group["group"][0].upper() + group["group"][1:]
    if not group["trials"]:
        return f"{name}: none was followed long enough."
    years, (low, high) = "-".join(map(str, dict.fromkeys(group["years"]))), group["interval"]
    return (
        f"{name}: {group['amended']:,} of {group['trials']:,} were amended ({group['rate']:.0%}, 95% interval"
        f" {low:.0%} to {high:.0%}; first seen {years}).{' These are too few to rely on.' * group['few']}"
    )


def describe_reasons(reasons: Sequence[Mapping[str, Any]], *, raising: bool, most: int = 3) -> str:
    """The strongest reasons that raise a score, or that lower it. Empty if there are none."""
    chosen = [own for own in reasons if (own["odds"] if raising else 1 / own["odds"]) >= _NOTICEABLE][:most]
    parts = [
        f"{own['reason']} (odds ×{own['odds']:.2f}{': ' * bool(own['words'])}{', '.join(own['words'])})"
        for own in chosen
    ]
    return f"{'Raised' if raising else 'Lowered'} by {'; '.join(parts)}." if parts else ""


def describe_history(criterion: Mapping[str, Any]) -> str:
    """What became of criteria of this kind. Empty if the model knows of none."""
    if not (counts := criterion.get("history")):
        return ""
    kind = "of no common kind" if criterion["kind"] == "other" else f"of this kind ({criterion['kind']})"
    total = sum(counts.values())
    edited = total - counts["kept"]
    return (
        f"Of {total:,} criteria {kind}, {edited:,} were edited ({edited / total:.1%}):"
        f" {counts['loosened']:,} loosened, {counts['tightened']:,} tightened, {counts['dropped']:,} dropped and"
        f" {counts['changed']:,} otherwise changed."
    )


def likeliest(criteria: Sequence[Mapping[str, Any]], most: int = 3) -> list[int]:
    """The positions of the criteria with the highest risks."""
    scored = [at for at, criterion in enumerate(criteria) if criterion["risk"] is not None]
    return sorted(scored, key=lambda at: -criteria[at]["risk"])[:most]


def by_heading(criteria: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, list[tuple[Mapping[str, Any], bool]]]]:
    """Each heading with its explained criteria, and whether each is among the likeliest."""
    top = likeliest(criteria)
    rows = [(criterion, at in top) for at, criterion in enumerate(criteria)]
    for (section, heading), own in groupby(rows, key=lambda row: (row[0]["section"], row[0]["heading"])):
        yield (
            heading if section[:-4] in heading.lower() else f"{section.title()} criteria{heading and ': '}{heading}",
            list(own),
        )


def verdict(comparison: Comparison) -> str:
    """Whether two versions differ in substance, and how sure that is."""
    words = "Amended" if comparison.amended else "Not amended" if comparison.changes else "The same criteria"
    return f"{words} (confidence {min(comparison.confidence, 0.99 if comparison.changes else 1):.0%})"


def describe_change(change: Change) -> str:
    """A change's section, reasons and direction."""
    details = [change.section, *(reason for reason in change.reasons if reason != "criterion"), change.direction]
    return ", ".join(filter(None, details))


def word_diff(old_text: str | None, new_text: str | None) -> Iterator[tuple[str, str]]:
    """Runs of words, each "removed", "added" or "kept"."""
    old, new = (old_text or "").split(), (new_text or "").split()
    at = to = 0
    for old_start, new_start, size in LCSseq.editops(old, new).as_matching_blocks():
        runs = {"removed": old[at:old_start], "added": new[to:new_start], "kept": old[old_start : old_start + size]}
        yield from ((kind, " ".join(words)) for kind, words in runs.items() if words)
        at, to = old_start + size, new_start + size
