"""What an encoder forecaster reads: some metadata and the criteria, as windows of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from amendpp.criteria import Criterion, parse_criteria
from amendpp.criteria.canonical import canonical_lines
from amendpp.errors import InputError
from amendpp.modeling.windows import Windower
from amendpp.records import Trial
from amendpp.records.types import METADATA_FIELDS, TRIAL_FIELDS

PAPER_FIELDS = ("conditions", "interventions", "phases")
"""The best of the paper's Table 8."""


@dataclass(frozen=True)
class Reading:
    """How trials become tokens. It is kept in the checkpoint, so that scoring reads as training did."""

    fields: Sequence[str]
    max_length: int
    truncate: bool = False
    paper: bool = False

    def __post_init__(self) -> None:
        if unknown := [name for name in self.fields if name not in METADATA_FIELDS]:
            raise InputError(f"the field {unknown[0]!r} is not one of {', '.join(METADATA_FIELDS)}")


class Reader:
    """A `Reading` with its tokenizer."""

    def __init__(self, reading: Reading, tokenizer: Any) -> None:
        self.reading = reading
        self.tokenizer = tokenizer
        self.windower = Windower(tokenizer, reading.max_length, truncate=reading.truncate or reading.paper)

    def __call__(self, trial: Trial, criteria: Sequence[Criterion]) -> list[list[int]]:
        """One trial's windows. Metadata comes first, where truncation spares it."""
        stated = [(name, value) for name in self.reading.fields if (value := getattr(trial, name))]
        lines = [
            f"{name.replace('_', ' ')}: {', '.join(value) if isinstance(value, tuple) else value}."
            for name, value in stated
        ]
        lines += [trial.eligibility_criteria or ""] if self.reading.paper else canonical_lines(criteria)
        # A draft that holds "[SEP]" must not be read as that token.
        text = "\n".join(lines).encode(errors="replace").decode()
        return self.windower(
            self.tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)["input_ids"]
        )

    def read_split(self, rows: Any) -> list[list[list[int]]]:
        """The windows of each row of a dataset split."""
        trials = map(Trial.from_row, rows.select_columns(list(TRIAL_FIELDS)))
        return [self(trial, parse_criteria(trial.eligibility_criteria or "")) for trial in trials]
