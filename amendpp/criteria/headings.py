"""Headings, and the sentences that do their job: which section do the criteria below belong to?"""

import re
from typing import Literal, NamedTuple

from amendpp.criteria.text import FILLER

Section = Literal["inclusion", "exclusion", "other"]


class Heading(NamedTuple):
    """A heading that ends at `end`. `section` is None if it leaves the section as it is."""

    end: int
    section: Section | None
    qualified: bool
    """Whether it says more than the section's name, as "Inclusion criteria for donors" does."""


_NCI = (
    r"DISEASE\s+CHARACTERISTICS|PATIENT\s+CHARACTERISTICS|PRIOR[/\s]+CONCURRENT\s+THERAPY|PROTOCOL\s+ENTRY\s+CRITERIA"
)
_GENERIC = r"key|main|major|general|primary|principal|the|study|patients?|subjects?|participants?"
# Words of a sentence about criteria, which no heading has: "Does not meet the inclusion criteria".
_PROSE = (
    r"no|not|none|any|all|meets?|meeting|met|to|with|without|as|at|of|in|on|by|for|from|same|see|per|ha[sv]e?|is|are"
    r"|before|after|since|following|above|fulfill?\w*|satisf\w+|fail\w*|refer|note|protocol\S*|may|must|will|be|apply"
)
_TRIM = rf"[\s{FILLER}#*_=\\\[\]<>-]"
_HEADING = re.compile(
    rf"""{_TRIM}{{0,30}} (?:(?:section\s+)?\d[\d.]{{0,8}}:?\s+)?
    (?:(?P<nci>{_NCI})
      | (?:(?:{_GENERIC})\s+){{0,3}}
        (?P<before>(?:(?!(?:{_PROSE}|non|inclusion|exclusion)\b)[\w()/&'-]{{1,25}}[:,]?\s+){{0,4}}?)
        (?:(?:criteria|criterion)\s+(?:for|of)\s+(?:(?:{_GENERIC})\s+)?)?
        (?:(?P<both>inclusion(?:\s+criteria)?\s*(?:/|and|&|and/or)\s*exclusion|eligibility
                    |(?:entry|selection|withdrawal|discontinuation|exit|elimination)(?=\s+criteri))
          | (?P<exclusion>exclusion(?:s|ary)?|non[-\s]?inclusion|ineligibility)
          | inclusions?)
        (?P<criteria>\s+(?:cr[ie]\w{{1,3}}r\w{{1,3}}|requirements))?
        (?:\s+(?:include|includes|are|were))?
        (?P<after>\s*[(\[][^:()]{{1,80}}[)\]]
          | (?(criteria)(?:\s+(?:for|of|in|at|based|specific|common|part|cohort|group|arm|phase|stage)\b[^:.]{{0,80}}?
                           | [\s,-][^:.]{{1,80}}(?=:\Z))|(?!)))??
    )
    (?:{_TRIM}{{0,30}}(?P<colon>:)(?:\\?[*_]{{1,2}}(?!\s)|\*\*|-(?!.)|{FILLER})*
      | [.;]?{_TRIM}{{0,30}}\Z
      | (?(nci)--|(?!))
      | (?(criteria)(?:[-–](?=\s+\w)|(?=\s[-–]\s+\w))|(?!)))
    """,
    re.VERBOSE | re.IGNORECASE,
)

_TITLE = rf"(?:(?i:{_GENERIC}|non)[\s-]+)?(?:(?:In|Ex)clusion\s+[Cc]riteri(?:a|on)|(?:IN|EX)CLUSION\s+CRITERIA)"
INLINE = re.compile(rf"(?<=[\s.;])(?=[A-Z])(?:{_TITLE}|{_NCI}|(?:In|Ex)clusion)(?=\s?:)")
"""A heading in the middle of a line."""
FLATTENED = re.compile(
    rf"(?<![\w/])(?=[A-Z])(?:{_TITLE}|{_NCI})(?=(?:\s[^:.]{{0,60}})?:|\s+[^a-z\s])"
    r"|(?<![\w/])(?i:(?:in|ex)clusion(?:\s+criteria)?)(?=\s?:)"
)
"""A heading in a text that has no lines, where even one without a colon must be found."""

_LEAD_IN = re.compile(
    r"(?!.*\b(?:unless|except)\b)(?:[^.]{0,200}:|[^.]{0,150}\bfollowing\b[^.]{0,80}\.)", re.IGNORECASE
)
_NAMES_SECTION = re.compile(
    rf"(?:(?:{_GENERIC}|following)\s+)*(?:(?P<exclusion>ex)|in)clusion\s+criteria\b(?!.*\b(?:may|could) apply)",
    re.IGNORECASE,
)
_KEEPS_OUT = re.compile(
    r"\b(?:excluded|exclusion|ineligible|(?:can)?not\s+(?:be\s+)?(?:eligible|included|enrolled|take\s+part|participate))\b",
    re.IGNORECASE,
)
_LETS_IN = re.compile(r"\b(?:eligible|included)\b", re.IGNORECASE)


def may_hold_heading(text: str) -> bool:
    """A quick test that is false for most criteria and true for every heading."""
    text = text.lower()
    return "clusion" in text or "criteri" in text or "ligibility" in text or "t therapy" in text or "cteristics" in text


def match_heading(view: str, start: int, end: int, *, listed: bool) -> Heading | None:
    """The heading that opens `view[start:end]`, if any. A `listed` item must look more like one."""
    match = _HEADING.match(view, start, end)
    if not match:
        return None
    if match["nci"]:
        return Heading(match.end(), None, False)
    qualified = bool(match["before"] or match["after"])
    if qualified and not (match["criteria"] and (match["colon"] or not listed)) and not (match["colon"] and not listed):
        return None
    section: Section = "other" if match["both"] else "exclusion" if match["exclusion"] else "inclusion"
    return Heading(match.end(), section, qualified)


def lead_in_section(text: str) -> Section | None:
    """The section that a sentence such as "Patients are excluded if any of these apply:" opens."""
    if named := _NAMES_SECTION.match(text):
        return "exclusion" if named["exclusion"] else "inclusion"
    if text[-1] not in ":." or not _LEAD_IN.fullmatch(text):
        return None
    return "exclusion" if _KEEPS_OUT.search(text) else "inclusion" if _LETS_IN.search(text) else None
