"""Tables that give each trial one value: a label or a split."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from amendpp.errors import InputError, shorten
from amendpp.files import StrPath
from amendpp.records import values
from amendpp.records.tables import read_table

SPLITS = ("train", "validation", "test")
_SPLIT_NAMES = {"training": "train", "val": "validation", "valid": "validation", "dev": "validation", "testing": "test"}

Value = TypeVar("Value")


class Label(NamedTuple):
    """Whether a trial was substantively amended, who or what said so, and the probability to train on."""

    amended: bool
    source: str
    probability: float

    @classmethod
    def certain(cls, amended: bool, source: str) -> "Label":
        """A label that is taken at its word."""
        return cls(amended, source, float(amended))


def read_labels(path: StrPath) -> dict[str, Label]:
    """Read `nct_id` and `amended`. An optional `basis`, such as "model", is kept as the source "file:model"."""

    def label(cells: dict[str, Any]) -> Label | None:
        amended, basis = values.flag(cells.get("amended")), values.text(cells.get("basis"))
        return None if amended is None else Label.certain(amended, f"file:{basis.lower()}" if basis else "file")

    return read_assignments(path, "amended", label)


def read_splits(path: StrPath) -> dict[str, str]:
    """Read `nct_id` and `split`."""

    def split(cells: dict[str, Any]) -> str:
        name = (values.text(cells.get("split")) or "").lower()
        if (name := _SPLIT_NAMES.get(name, name)) not in SPLITS:
            raise InputError(f"split {shorten(name)} is not train, validation or test")
        return name

    return read_assignments(path, "split", split)


def read_assignments(path: StrPath, column: str, read: Callable[[dict[str, Any]], Value | None]) -> dict[str, Value]:
    """The value that `read` finds in each trial's row. Two rows that disagree are an error."""
    found: dict[str, Value] = {}
    for place, cells, problem in read_table(path, ["nct_id", column]):
        try:
            nct_id = values.identifier(cells.get("nct_id"))
            if problem or not nct_id:
                raise InputError(problem or "nct_id is empty")
            if (value := read(cells)) is not None and found.setdefault(nct_id, value) != value:
                raise InputError(f"{nct_id} is listed twice, with different values of {column}")
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return found
