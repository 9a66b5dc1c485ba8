"""Sentences that only introduce a section: "Participants are eligible only if all of the following apply:"."""

import re
from collections.abc import Sequence

from amendpp.criteria.parser import Criterion

_LEAD_IN = re.compile(
    r"""(?=[^.:]{0,250}\b(?:(?:in)?eligib|(?:in|ex)clu[ds]|enrol|participat|criteria\b))
    [^.:\d]{0,200}\b(?:the\ following|criteria\ below)\b[^.:\d]{0,150}(?:[.:]\s*|\Z)""",
    re.IGNORECASE | re.VERBOSE,
)


def without_lead_ins(criteria: Sequence[Criterion]) -> list[str]:
    """Each criterion's text, less such a sentence if it opens its section. One that is nothing more becomes ""."""
    texts, above = [], None
    for criterion in criteria:
        match = None if above == (criterion.section, criterion.heading) else _LEAD_IN.match(criterion.text)
        above = criterion.section, criterion.heading
        texts.append(criterion.text[match.end() :] if match else criterion.text)
    return texts


def true_depths(criteria: Sequence[Criterion], texts: Sequence[str]) -> list[int]:
    """Each criterion's depth, where a lead-in is no level. `texts` are from `without_lead_ins`."""
    depths: list[int] = []
    for criterion in criteria:
        depths.append(0 if criterion.parent is None else depths[criterion.parent] + bool(texts[criterion.parent]))
    return depths


def list_numbers(criteria: Sequence[Criterion]) -> list[tuple[str, int]]:
    """Each criterion's label and true depth. Numbers start again under each heading, and a lead-in has none."""
    texts, labels, count, above = without_lead_ins(criteria), [], 0, None
    for criterion, text, depth in zip(criteria, texts, true_depths(criteria, texts), strict=True):
        count = count * (above == (criterion.section, criterion.heading)) + bool(text and not depth)
        above = criterion.section, criterion.heading
        labels.append(("-" if depth else f"{count}." if text else "", depth))
    return labels
