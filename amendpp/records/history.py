"""The versions of one trial, and what they say of its criteria over time."""

import datetime
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, Self

from amendpp.criteria import same_text
from amendpp.records import values
from amendpp.records.types import Version


@dataclass(frozen=True)
class History:
    """The versions of one trial, oldest first."""

    versions: list[Version]

    @classmethod
    def of(cls, versions: list[Version]) -> Self:
        """The history that a trial's stored versions tell, less those that a numbered version supersedes."""
        numbered = [version for version in versions if version.has_criteria and version.registry_version is not None]
        numbers = {version.registry_version for version in numbered}

        def superseded(version: Version) -> bool:
            if version.registry_version is not None:  # an index's entry gives way to the version itself
                return not version.has_criteria and version.registry_version in numbers
            # The registry goes on serving the old record for some days after a new version is submitted.
            updated = values.first_day(version.last_update_submitted)
            return updated is not None and any(updated < other.date <= version.date for other in numbered)

        return cls([version for version in versions if not superseded(version)] if numbered else versions)

    @property
    def nct_id(self) -> str:
        """The trial's id."""
        return self.versions[0].nct_id

    @cached_property
    def seen(self) -> list[Version]:
        """The versions whose criteria are known."""
        return [version for version in self.versions if version.has_criteria]

    @property
    def texts(self) -> tuple[str, str]:
        """The first and the last criteria."""
        return self.seen[0].eligibility_criteria or "", self.seen[-1].eligibility_criteria or ""

    @cached_property
    def distinct(self) -> list[Version]:
        """The first version, and each one whose criteria differ from those before it beyond layout."""
        kept = self.seen[:1]
        for version in self.seen[1:]:
            if not same_text(kept[-1].eligibility_criteria or "", version.eligibility_criteria or ""):
                kept.append(version)
        return kept

    @property
    def edited(self) -> bool:
        """Whether the last criteria differ from the first beyond layout."""
        return len(self.distinct) == 2 or (len(self.distinct) > 2 and not same_text(*self.texts))

    @property
    def complete(self) -> bool:
        """Whether the criteria of every version that the registry numbered are known."""
        numbers = {version.registry_version for version in self.versions} - {None}
        known = {
            version.registry_version for version in self.versions if version.has_criteria or version.criteria_unchanged
        }
        total = max(len(numbers), *(version.total_versions or 0 for version in self.versions))
        return bool(numbers) and len(numbers) == total and known.issuperset(range(total))

    @property
    def last_seen(self) -> datetime.date:
        """The last date on which the criteria are known."""
        later = self.versions[self.versions.index(self.seen[-1]) + 1 :]
        return max(
            [self.seen[-1].date, *(version.date for version in takewhile(lambda one: one.criteria_unchanged, later))]
        )

    @property
    def follow_up_days(self) -> int:
        """Days from the first criteria to `last_seen`."""
        return (self.last_seen - self.seen[0].date).days

    @property
    def registry_label(self) -> bool | None:
        """Whether the registry's index flags any change of the Eligibility module, where the whole index is known."""
        flags = [version.criteria_unchanged for version in self.versions if version.registry_version]
        return not all(flags) if self.complete and None not in flags else None

    def latest(self, name: str) -> Any:
        """A field's value in the last version that has one."""
        return next((value for version in reversed(self.versions) if (value := getattr(version, name))), None)

    def before_close(self) -> "History":
        """The first criteria, and the versions after them up to the last on which recruitment was open."""
        first = self.versions.index(self.seen[0])
        open_at = [at for at, version in enumerate(self.versions) if version.overall_status and not version.closed]
        closed_at = [at for at, version in enumerate(self.versions) if version.closed and at > max(open_at, default=-1)]
        return History(self.versions[: max(first + 1, min(closed_at, default=len(self.versions)))])
