"""Criteria as one plain text for an encoder to read, the same whatever layout they came in."""

from collections.abc import Sequence
from itertools import groupby

from amendpp.criteria.parser import Criterion


def canonical_lines(criteria: Sequence[Criterion]) -> list[str]:
    """A title for each section, and a line for each criterion. There are no bullets, which flattening can destroy."""
    lines = []
    for section, members in groupby(criteria, key=lambda criterion: criterion.section):
        lines += [] if section == "other" else [f"{section.title()} criteria:"]
        lines += [criterion.text for criterion in members]
    return lines
