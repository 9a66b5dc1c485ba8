"""A trial, and one dated version of it."""

import datetime
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from amendpp.criteria.parser import check_limits
from amendpp.errors import InputError
from amendpp.records import values

_READERS: dict[str, Callable[[Any], Any]] = {
    "nct_id": values.identifier,
    "eligibility_criteria": values.criteria,
    "conditions": values.names,
    "interventions": values.names,
    "intervention_types": values.codes,
    "phases": values.phases,
    "study_type": values.study_type,
    "sponsor_class": values.sponsor_class,
    "enrollment": values.count,
    "date": values.date,
    "date_is_approximate": values.flag,
    "registry_version": values.count,
    "total_versions": values.count,
    "overall_status": lambda value: (values.code(value) or "").removesuffix("_STATUS") or None,
    "mesh_terms": values.names,
    "minimum_age": values.age,
    "maximum_age": values.age,
    "sex": lambda value: {"BOTH": "ALL"}.get(code := values.code(value) or "", code or None),
    "healthy_volunteers": values.flag,
    "criteria_unchanged": values.flag,
}
# The registry sets UNKNOWN on a record that has gone years past its end without an update.
_CLOSED = {"UNKNOWN", "ACTIVE_NOT_RECRUITING", "COMPLETED", "NO_LONGER_RECRUITING", "TERMINATED", "WITHDRAWN"}
TYPED_INTERVENTION = re.compile(
    r"(drug|biological|device|procedure|radiation|behavioral|genetic|other|dietary[ _]supplement|diagnostic[ _]test"
    r"|combination[ _]product): (.+)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """What is known of a trial at its first draft. Only these fields may reach a forecaster."""

    nct_id: str | None = None
    eligibility_criteria: str | None = None
    brief_title: str | None = None
    conditions: tuple[str, ...] = ()
    interventions: tuple[str, ...] = ()
    intervention_types: tuple[str, ...] = ()
    phases: tuple[str, ...] = ()
    study_type: str | None = None
    sponsor_class: str | None = None
    enrollment: int | None = None

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """Read the fields of `row`, however their values are spelled. Other keys are ignored."""
        read = {}
        for name in cls.__dataclass_fields__:
            if (value := row.get(name)) is not None:
                try:
                    read[name] = _READERS.get(name, values.text)(value)
                except InputError as error:
                    raise type(error)(f"{name}: {error}") from None
        typed = [match for name in read.get("interventions", ()) if (match := TYPED_INTERVENTION.fullmatch(name))]
        if typed and len(typed) == len(read["interventions"]) and not read.get("intervention_types"):
            read["intervention_types"] = values.codes([match[1] for match in typed])  # "Drug: Aspirin"
            read["interventions"] = tuple(match[2] for match in typed)
        return cls(**read)

    def to_row(self) -> dict[str, Any]:
        """The fields by name."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@dataclass(frozen=True, slots=True, kw_only=True)
class Version(Trial):
    """A trial's record on one date. Criteria of None were not seen, which is not the same as deleted.

    `registry_version` counts from 0, and is None for a snapshot. With `date_is_approximate`, the record may be older
    than `date`. `criteria_unchanged` is whether the registry's index says that the criteria are those of the version
    before.
    """

    nct_id: str = ""
    date: datetime.date = datetime.date.min
    date_is_approximate: bool | None = None
    registry_version: int | None = None
    total_versions: int | None = None
    criteria_unchanged: bool | None = None
    overall_status: str | None = None
    first_submitted: str | None = None
    last_update_submitted: str | None = None
    start_date: str | None = None
    official_title: str | None = None
    brief_summary: str | None = None
    detailed_description: str | None = None
    mesh_terms: tuple[str, ...] = ()
    minimum_age: str | None = None
    maximum_age: str | None = None
    sex: str | None = None
    healthy_volunteers: bool | None = None
    source: str | None = None

    def __post_init__(self) -> None:
        if not self.nct_id:
            raise InputError("nct_id is empty")
        if self.date in (None, datetime.date.min):
            raise InputError("date is empty")
        check_limits(self.eligibility_criteria or "")

    @property
    def closed(self) -> bool:
        """Whether enrolment had closed."""
        return self.overall_status in _CLOSED

    @property
    def may_be_drug_trial(self) -> bool:
        """Whether it is an interventional drug or biological trial, as far as is stated."""
        types = set(self.intervention_types)
        return self.study_type in (None, "INTERVENTIONAL") and (not types or bool(types & {"DRUG", "BIOLOGICAL"}))

    @property
    def has_criteria(self) -> bool:
        """Whether its criteria were seen."""
        return not values.is_blank(self.eligibility_criteria) and not str(self.eligibility_criteria).isspace()


TRIAL_FIELDS = tuple(Trial.__dataclass_fields__)
METADATA_FIELDS = tuple(name for name in TRIAL_FIELDS if name not in ("nct_id", "eligibility_criteria"))
