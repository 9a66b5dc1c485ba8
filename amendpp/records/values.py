"""Field values as people and the registry spell them, read into one form each. A blank is None."""

import datetime
import html
import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from dateutil import parser as date_parser

from amendpp.errors import InputError, shorten

_BLANKS = {"", "na", "n/a", "nan", "none", "null", "-", "[]", "#n/a"}
_NCT_ID = re.compile(r"NCT[\s-]?(\d{8})", re.IGNORECASE)
_COUNT = re.compile(r"[A-Za-z~≈=.\s]*?(\d{1,3}(?:[,.'’\s]\d{3})+|\d+)(?:[.,]0+)?(?:(?!\s*[kKmM]\b)\s*[^\d.,\s][^\d]*)?")
_PHASE = re.compile(r"(?<![a-z])(iv|i{1,3}|[0-4])(?:[ab]|\.0)?(?![a-z\d])")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_NUMERIC_DATE = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(?:\d{4}|\d{2})(?!\d)")


class AmbiguousDateError(InputError):
    """A date such as 01/02/2024, where nothing says which number is the day."""


def is_blank(value: Any) -> bool:
    """Whether a cell says nothing."""
    if isinstance(value, str):
        return len(value) < 20 and value.strip().lower() in _BLANKS
    return value is None or (not hasattr(value, "__len__") and str(value).lower() in ("nan", "nat", "<na>"))


def text(value: Any) -> str | None:
    """One line of text."""
    if isinstance(value, float) and value.is_integer():  # spreadsheets keep every number as a float
        value = int(value)
    return None if is_blank(value) else " ".join(str(value).split()) or None


def criteria(value: Any) -> str | None:
    """Criteria text, untouched so that offsets hold. A list, or cthist's JSON list in a cell, is joined as lines."""
    if isinstance(value, str) and value.startswith('["') and value.endswith('"]'):
        try:
            value = json.loads(value)
        except ValueError:
            return str(value)
    if isinstance(value, list | tuple) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    if isinstance(value, str):
        return value
    if is_blank(value):
        return None
    raise InputError(f"expected text, not {shorten(value)}")


def identifier(value: Any) -> str | None:
    """An NCT id in its usual spelling, or any other id as given."""
    name = text(value)
    return (name and nct_id(name)) or name


def nct_id(value: str) -> str | None:
    """`value` as "NCT01234567", if it is an NCT id."""
    match = _NCT_ID.fullmatch(value.strip())
    return f"NCT{match[1]}" if match else None


def names(value: Any) -> tuple[str, ...]:
    """A list, given as one, as JSON, or joined by "|", ";" or line breaks. A comma is part of a name."""
    if is_blank(value):
        return ()
    if isinstance(value, str):
        printed = value.startswith(("['", '["')) and value.endswith("]")  # how JSON, Python and NumPy print a list
        value = re.split(r"""["'],?\s*["']""", value[2:-2]) if printed else re.split(r"[|;\n]", html.unescape(value))
    return tuple(name for item in (value if isinstance(value, Iterable) else [value]) if (name := text(item)))


def code(value: Any) -> str | None:
    """A registry code: "Active, not recruiting" is "ACTIVE_NOT_RECRUITING"."""
    return re.sub(r"[\W_]+", "_", _plain(value).upper()).strip("_") or None


def codes(value: Any) -> tuple[str, ...]:
    """A list of registry codes."""
    return tuple(found for name in names(value) for part in name.split(",") if (found := code(part)))


def phases(value: Any) -> tuple[str, ...]:
    """The registry's phase codes: "Phase 2/3", "II-III" and "PHASE2|PHASE3" are all ("PHASE2", "PHASE3")."""
    parts = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    spelled = " ".join(str(part) for part in parts if isinstance(part, str) or not is_blank(part)).lower()
    if re.fullmatch(r"\W*(?:phase\W*)?(?:n/?a|not[ _]applicable)\W*", spelled):
        return ("NA",)
    if is_blank(spelled):
        return ()
    numbers = {
        _ROMAN.get(number, number) for number in _PHASE.findall(re.sub(r"phases?|ph\b|_|\bp(?=\d)", " ", spelled))
    }
    if not numbers:
        raise InputError(f"{shorten(value)} is not a phase such as 2, 'Phase II', 'Phase 2/3' or 'NA'")
    if numbers == {"0"} or ("early" in spelled and numbers == {"1"}):
        return ("EARLY_PHASE1",)
    return tuple(f"PHASE{number}" for number in sorted(numbers - {"0"}))


def count(value: Any) -> int | None:
    """A whole number: 1200, "1,200", "1 200" or "1200 participants"."""
    if is_blank(value):
        return None
    match = _COUNT.fullmatch(_plain(value))
    if not match or len(match[1]) > 15:
        raise InputError(f"{shorten(value)} is not a whole number")
    return int(re.sub(r"\D", "", match[1]))


def flag(value: Any) -> bool | None:
    """Yes or no."""
    spelled = _plain(value).lower()
    if spelled in ("1", "1.0", "1,0", "true", "t", "yes", "y", "amended", "accepts healthy volunteers"):
        return True
    if spelled in ("0", "0.0", "0,0", "false", "f", "no", "n", "unchanged"):
        return False
    if spelled:
        raise InputError(f"{shorten(value)} is not yes or no (1 or 0)")
    return None


def age(value: Any) -> str | None:
    """An age limit as the registry writes it: "18 Years"."""
    spelled = text(value)
    match = re.fullmatch(r"(\d+)(?:\.0)?\s*([a-zA-Z]*?)s?", spelled or "")
    return f"{match[1]} {(match[2] or 'year').title()}s" if match else spelled


def date(value: Any, *, day_first: bool | None = None) -> datetime.date | None:
    """A full date in any common spelling. 01/02/2024 needs `day_first`."""
    if is_blank(value):
        return None
    if isinstance(value, datetime.date):
        return value.date() if isinstance(value, datetime.datetime) else value
    spelled = text(value) or ""
    try:
        return datetime.date.fromisoformat(spelled)
    except ValueError:
        pass
    if numeric := _NUMERIC_DATE.match(spelled):
        evident = evident_day_first(spelled)
        if evident is None and day_first is None and int(numeric[1]) != int(numeric[3]):
            raise AmbiguousDateError(f"{shorten(value)} could be day or month first: write dates as 2024-12-31")
        day_first = day_first if evident is None else evident
    try:
        # Two different defaults show up any part that the text leaves out.
        first, second = (
            date_parser.parse(spelled, dayfirst=bool(numeric and day_first), default=default, ignoretz=True).date()
            for default in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        first, second = datetime.date.min, datetime.date.max
    if first != second:
        raise InputError(f"{shorten(value)} is not a full date such as 2024-12-31")
    return first


def processing_date(sentence: Any) -> datetime.date | None:
    """The date in "ClinicalTrials.gov processed this data on June 04, 2014"."""
    match = re.search(r"[A-Z][a-z]+ \d{1,2}, \d{4}", text(sentence) or "")
    return date(match[0]) if match else None


def first_day(value: str | None) -> datetime.date | None:
    """The first day of a date that may name only a month or a year, or None if that is not clear."""
    try:
        if _NUMERIC_DATE.match(value or ""):
            return date(value)
        return date_parser.parse(value or "", default=datetime.datetime(2000, 1, 1), fuzzy=True).date()
    except (ValueError, OverflowError):
        return None


def evident_day_first(value: Any) -> bool | None:
    """Whether a date such as 25/03/2024 shows that its file puts the day first; None if it does not show."""
    match = _NUMERIC_DATE.match(str(value).strip())
    if not match:
        return None
    return False if int(match[3]) > 12 else True if int(match[1]) > 12 or match[2] == "." else None


def _plain(value: Any) -> str:
    """A short value in ordinary characters, and a spreadsheet's "1.2E+03" as the number that it is."""
    spelled = unicodedata.normalize("NFKC", text(value) or "")
    return f"{float(spelled):.15g}" if re.fullmatch(r"\d(?:\.\d+)?[eE]\+?\d\d?", spelled) else spelled


def _choice(allowed: str, **synonyms: str) -> Any:
    known = {name: name for name in allowed.split()} | synonyms

    def read(value: Any) -> str | None:
        found = code(value)
        if found is not None and found not in known and found != value:  # the registry may add codes of its own
            raise InputError(f"{shorten(value)} is not one of {allowed.lower().replace(' ', ', ')}")
        return known.get(found or "", found)

    return read


study_type = _choice(
    "INTERVENTIONAL OBSERVATIONAL EXPANDED_ACCESS",
    OBSERVATIONAL_PATIENT_REGISTRY="OBSERVATIONAL",
    INTERVENTIONAL_CLINICAL_TRIAL="INTERVENTIONAL",
)
sponsor_class = _choice(
    "INDUSTRY NIH FED OTHER_GOV NETWORK INDIV OTHER AMBIG UNKNOWN",
    U_S_FED="FED",
    US_FED="FED",
    INDIVIDUAL="INDIV",
    PHARMA="INDUSTRY",
    ACADEMIC="OTHER",
    UNIVERSITY="OTHER",
    HOSPITAL="OTHER",
)
