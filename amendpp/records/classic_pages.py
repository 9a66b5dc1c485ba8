"""Saved "History of Changes" pages of the classic ClinicalTrials.gov site, which closed in 2024."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag

from amendpp.errors import InputError
from amendpp.records.sources import Source
from amendpp.records.types import TYPED_INTERVENTION

_LABELS = {
    "Brief Title:": "brief_title",
    "Official Title:": "official_title",
    "Overall Status:": "overall_status",
    "Study Start:": "start_date",
    "First Submitted:": "first_submitted",
    "Brief Summary:": "brief_summary",
    "Detailed Description:": "detailed_description",
    "Study Type:": "study_type",
    "Study Phase:": "phases",
    "Enrollment:": "enrollment",
    "Minimum Age:": "minimum_age",
    "Maximum Age:": "maximum_age",
    "Sex:": "sex",
    "Accepts Healthy Volunteers:": "healthy_volunteers",
}


def page_rows(source: Source) -> list[dict[str, Any]]:
    """A row for each version in the page's index. The version that the page shows, if any, has its record too."""
    page = BeautifulSoup(source.read_text(), "html.parser")
    named = re.search(r"NCT\d{8}", page.title.get_text() if page.title else "")
    numbers, dates, changes = (
        page.select(f'td[headers="{name}"]') for name in ("VersionNumber", "VersionDate", "Changes")
    )
    if not named or not numbers or not len(numbers) == len(dates) == len(changes):
        raise InputError(f"{source.name}: not a whole History of Changes page")
    rows = {}
    for position, (date, changed) in enumerate(zip(dates, changes, strict=True)):
        # The pages leave these cells unclosed, so a cell holds all later rows too.
        modules = [text for text in changed.strings if text.find_parent("td") is changed]
        rows[position] = {
            "nct_id": named[0],
            "registry_version": position,  # the site counted from 1
            "total_versions": len(dates),
            "date": date.get_text(strip=True),
            "criteria_unchanged": position > 0 and "Eligibility" not in "".join(modules),
        }
    if page.find(id="StudyStatusBody") or page.find(id="EligibilityBody"):
        shown = re.search(r"Submitted Date:[^()]{1,40}\(v(\d+)\)", page.get_text())
        if not shown or int(shown[1]) - 1 not in rows:
            raise InputError(f"{source.name}: the page compares two versions; save each version's own page")
        rows[int(shown[1]) - 1] |= _record(page)
    return list(rows.values())


def _record(page: BeautifulSoup) -> dict[str, Any]:
    cells: dict[str, Tag] = {}
    for label in page.select("[id$=Body] td.rowLabel"):
        if value := label.find_next_sibling("td"):
            cells.setdefault(label.get_text(strip=True), value)
    record: dict[str, Any] = {
        name: cells[label].get_text(" ", strip=True) for label, name in _LABELS.items() if label in cells
    }
    if "Criteria:" in cells:
        record["eligibility_criteria"] = cells["Criteria:"].decode_contents()
    if "Conditions:" in cells:
        record["conditions"] = list(cells["Conditions:"].stripped_strings)
    assigned = page.select("#ArmsandInterventionsBody td + td")
    names = (text for cell in assigned for text in cell.stripped_strings if TYPED_INTERVENTION.fullmatch(text))
    return record | {"interventions": list(dict.fromkeys(names))}
