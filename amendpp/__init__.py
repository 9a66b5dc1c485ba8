"""Forecast whether a clinical trial's eligibility criteria will be amended.

Importing this package registers `load_dataset("amendpp", ...)`, `pipeline("amendment-risk")` and
`pipeline("eligibility-ner")`. Everything heavy is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from amendpp import _register
from amendpp.errors import InputError

if TYPE_CHECKING:
    from amendpp.camlm import CAMLMDataCollator
    from amendpp.criteria import Criterion, parse_criteria
    from amendpp.labels import compare
    from amendpp.risk.pipeline import AmendmentClassifier

__version__ = "0.1.0"
__all__ = ["AmendmentClassifier", "CAMLMDataCollator", "Criterion", "InputError", "compare", "parse_criteria"]

_HOMES = {
    "AmendmentClassifier": "risk.pipeline",
    "CAMLMDataCollator": "camlm",
    "Criterion": "criteria",
    "compare": "labels",
    "parse_criteria": "criteria",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'amendpp' has no attribute {name!r}")
    return getattr(import_module(f"amendpp.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


_register.install()
