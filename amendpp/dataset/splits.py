"""Which split each trial belongs to. Near-duplicates never stand on two sides, unless the user put them there."""

import datetime
import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from amendpp.dataset.duplicates import group
from amendpp.records.assignments import SPLITS


class Candidate(NamedTuple):
    """What splitting needs to know of a trial."""

    nct_id: str
    first_seen: datetime.date
    signature: bytes


def assign_splits(
    trials: Sequence[Candidate],
    fixed: Mapping[str, str],
    *,
    test_from: datetime.date | None = None,
    validation_from: datetime.date | None = None,
) -> dict[str, str]:
    """Give each trial a split, keeping those in `fixed`. One that would leak across sides gets none.

    By default a group of near-duplicates goes where its fixed members are, or else by the hash of its first id: 80%
    to train, 10% to validation and 10% to test. With `test_from`, trials go by the date on which they were first seen.
    """
    groups = defaultdict(list)
    for trial, number in zip(trials, group([trial.signature for trial in trials]).tolist(), strict=True):
        groups[number].append(trial)

    def by_date(trial: Candidate) -> str:
        assert test_from
        return SPLITS[(trial.first_seen >= (validation_from or test_from)) + (trial.first_seen >= test_from)]

    splits = {}
    for members in groups.values():
        sides = {fixed[trial.nct_id] for trial in members if trial.nct_id in fixed}
        if not sides:
            sides = {min(map(by_date, members), key=SPLITS.index) if test_from else _hashed(members[0].nct_id)}
        for trial in members:
            if trial.nct_id in fixed:
                splits[trial.nct_id] = fixed[trial.nct_id]
            elif len(sides) == 1 and (not test_from or by_date(trial) in sides):
                (splits[trial.nct_id],) = sides
    return splits


def _hashed(nct_id: str) -> str:
    tenth = int.from_bytes(hashlib.sha256(nct_id.encode()).digest()[:8]) % 10
    return "test" if tenth == 0 else "validation" if tenth == 1 else "train"
