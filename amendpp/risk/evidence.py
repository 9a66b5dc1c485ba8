"""Counts from the training trials that a checkpoint carries: by kind of criterion, and by kind of trial."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from amendpp.records import Trial
from amendpp.records.types import TRIAL_FIELDS
from amendpp.risk.fates import Fates, fate_of
from amendpp.risk.kinds import OTHER, field_of, kind_of

FEW = 30
"""With fewer comparable trials than this, a rate is little more than a guess."""
_FATES = ("kept", "loosened", "tightened", "dropped", "changed")
_TRAITS = ("phase", "field", "sponsor")


def gather_evidence(rows: Any, long_followed: Iterable[bool]) -> dict[str, Any]:
    """The counts of a dataset split. They hold no text.

    `kinds` has the fates of all criteria. `groups` has, for the `long_followed` trials, their count, how
    many were amended, and the first and last year.
    """
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    groups: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    columns = rows.select_columns([*TRIAL_FIELDS, "label", "versions", "first_seen"])
    for row, is_long in zip(columns, long_followed, strict=True):
        fates = Fates.of(row)
        for criterion, change in zip(fates.criteria, fates.changes, strict=True):
            kinds[kind_of(criterion.text)][fate_of(change)] += 1
        if is_long:
            traits = _traits(Trial.from_row(row))
            groups["|".join(traits.get(name, "") for name in _TRAITS)].append((row["label"], row["first_seen"].year))
    return {
        "kinds": {kind: {fate: own[fate] for fate in _FATES} for kind, own in sorted(kinds.items())},
        "groups": {
            key: [len(own), sum(label for label, _ in own), min(year for _, year in own), max(year for _, year in own)]
            for key, own in sorted(groups.items())
        },
    }


def comparable(evidence: dict[str, Any], trial: Trial) -> list[dict[str, Any]]:
    """The rate among trials with this one's phase, field and sponsor class, as far as it states them.

    While they are few, a wider group follows: without the sponsor class, then the phase, then the field.
    """
    traits = _traits(trial)
    groups = [_group(evidence["groups"], traits)]
    for name in ("sponsor", "phase", "field"):
        if groups[-1]["few"] and traits.pop(name, None):
            groups.append(_group(evidence["groups"], traits))
    return groups


def _traits(trial: Trial) -> dict[str, str]:
    sponsor = trial.sponsor_class
    traits = {
        "phase": "/".join(sorted(phase.removeprefix("EARLY_").removeprefix("PHASE") for phase in trial.phases)),
        "field": field_of(trial),
        "sponsor": sponsor if sponsor in (None, "INDUSTRY", "NIH") else "OTHER",
    }
    return {name: value for name, value in traits.items() if value}


def _group(groups: dict[str, list[int]], traits: dict[str, str]) -> dict[str, Any]:
    cells = [own for key, own in groups.items() if traits.items() <= set(zip(_TRAITS, key.split("|"), strict=True))]
    trials, amended = sum(cell[0] for cell in cells), sum(cell[1] for cell in cells)
    return {
        "group": _name(traits),
        "trials": trials,
        "amended": amended,
        "rate": amended / trials if trials else None,
        "interval": _wilson(amended, trials) if trials else None,
        "years": [min(cell[2] for cell in cells), max(cell[3] for cell in cells)] if trials else None,
        "few": trials < FEW,
    }


def _name(traits: dict[str, str]) -> str:
    phase, field, sponsor = (traits.get(name) for name in _TRAITS)
    words = [
        phase and ("no-phase" if phase == "NA" else f"phase {phase}"),
        field != OTHER and field,
        "trials" if traits else "all trials",
        field == OTHER and "in other fields",
        {"INDUSTRY": "sponsored by industry", "NIH": "sponsored by NIH", "OTHER": "with other sponsors"}.get(
            sponsor or ""
        ),
    ]
    return " ".join(word for word in words if word)


def _wilson(amended: int, trials: int, z: float = 1.96) -> list[float]:
    """The 95% interval of a rate. Importing SciPy's would slow the start of `amendpp predict`."""
    centre, reach = amended + z**2 / 2, z * math.sqrt(amended * (trials - amended) / trials + z**2 / 4)
    return [max(0.0, (centre - reach) / (trials + z**2)), min(1.0, (centre + reach) / (trials + z**2))]
