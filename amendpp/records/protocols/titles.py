"""The headings of a protocol: those of its eligibility section, and those that usually follow it."""

import re

from amendpp.criteria.headings import Heading, match_heading, may_hold_heading

_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4})\.?\s+(?=[A-Z])")
_CONTENTS_ENTRY = re.compile(r"(?:[.·…_]\s?){3}\s*\d*$|\t\d{1,3}$")
_LEAVING = re.compile("withdrawal|discontinuation|exit|elimination|response|stopping", re.IGNORECASE)
_FOLLOWING = re.compile(
    r"""(?:(?:study|trial|subject|participant|patient|overall|primary|secondary|planned)\s+)?
    (?: (?:design|objectives?|endpoints?|outcomes?(?:\ measures?)?|procedures|assessments|duration|interventions?
         |treatments?(?:\ plan)?|methods|methodology|schedule\ of\ \w+|drugs?|medications?)
      | (?:lifestyle|screen(?:ing)?\ failures?|re-?screening|statistic\w+|sample\ size|recruitment|registration
         |randomi[sz]ation|withdrawal|discontinuation|investigational\ (?:medicinal\ )?products?|number\ of|duration\ of
         |inclusion\ of\ (?:women|minorities)|strategies\ for|references|appendix
         |criteria\ for\ evaluation)[\w\s,/&()-]{0,50}
    ):?""",
    re.IGNORECASE | re.VERBOSE,
)
COHORT = re.compile(
    r"\b(?:(?:cohort|arm|part|group|phase|stage|module|sub-?study)\s+(?-i:[A-Z\d]{1,3}[a-z]?)"
    r"|dose[ -](?:escalation|expansion))\b",
    re.IGNORECASE,
)
ASIDE = re.compile(
    r"\b(?:synopsis|summary|abstract|schema|outline|overview|amendments?|changes|appendi\w+|annex|checklist)\b",
    re.IGNORECASE,
)
"""In the title of a part that repeats or discusses the criteria."""
LABEL = re.compile(
    r"(?:[IE]C?|INC?L?|EXC?L?)[ #-]{0,2}(?=(\d{1,2})[a-z]?\b)"
    r"(?:\w+(?:[.):]\s+|\t\s*)|(?:0|(?<=[NXCL]))\w+ +(?=[A-Z]))"
)
"""A criterion's typed label, such as "I1." or "EXC02", but not the "E2" of "E2 below 20 pg/mL"."""
_MAX_LENGTH = 100


def title_of(text: str) -> Heading | None:
    """The heading of eligibility criteria that opens `text`, unless it is an entry in a table of contents."""
    if not may_hold_heading(text[:_MAX_LENGTH]) or _CONTENTS_ENTRY.search(text[-20:]):
        return None
    heading = match_heading(text, 0, len(text), listed=False)
    return None if heading is None or _LEAVING.search(text[: heading.end]) else heading


def is_title(text: str) -> bool:
    """Whether `text` is such a heading and nothing more."""
    heading = title_of(text)
    return heading is not None and heading.end == len(text)


def looks_like_heading(text: str) -> bool:
    """Whether it is short, and no sentence."""
    return 0 < len(text) <= _MAX_LENGTH and text[-1] not in ".;,"


def section_number(text: str) -> tuple[int, ...]:
    """The typed number of what may be a heading: (5, 2) for "5.2 Exclusion criteria", and (5,) for "5.0"."""
    match = _NUMBER.match(text) if looks_like_heading(text) else None
    return tuple(map(int, match[1].removesuffix(".0").split("."))) if match else ()


def without_number(text: str) -> str:
    """A heading's words."""
    return text[match.end() :] if (match := _NUMBER.match(text)) else text


def names_another_section(text: str) -> bool:
    """Whether it is the title of a section that often follows the criteria."""
    return looks_like_heading(text) and _FOLLOWING.fullmatch(without_number(text)) is not None
