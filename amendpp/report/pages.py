"""Self-contained, printable pages. They run no script and load nothing, and users' text is escaped."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from amendpp import __version__
from amendpp.labels import Comparison
from amendpp.records import values
from amendpp.report import wording

MAX_DRAFTS = 100
"""The most forecasts on one page."""

_FAMILIES = {
    "condition": ("Condition", "Observation"),
    "treatment": ("Drug", "Procedure", "Device"),
    "measure": ("Measurement", "Value", "Multiplier"),
    "time": ("Temporal", "Reference_point", "Visit"),
}
_FAMILY_OF = {kind: family for family, kinds in _FAMILIES.items() for kind in kinds}


def forecast_page(results: Sequence[Mapping[str, Any]], *, whole: bool = True) -> str:
    """The report on what an `Advisor` returned. Without `whole`, only the part that goes into another page."""
    return _JINJA.get_template("forecast.html").render(results=results, whole=whole)


def diff_page(
    title: str, steps: Sequence[tuple[str, Comparison]], notes: Sequence[str] = (), *, whole: bool = True
) -> str:
    """The report on comparisons, each after its heading."""
    return _JINJA.get_template("diff.html").render(title=title, steps=steps, notes=notes, whole=whole)


def _marked(criterion: Mapping[str, Any]) -> Iterator[tuple[str, str | None]]:
    """A criterion's text in runs, each with its entity type or None."""
    text, at = criterion["text"], 0
    for entity in criterion.get("entities", ()):
        yield text[at : entity["start"]], None
        yield text[entity["start"] : entity["end"]], entity["entity_group"]
        at = entity["end"]
    yield text[at:], None


_JINJA = Environment(
    loader=PackageLoader("amendpp.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_JINJA.filters["percent"] = lambda share: "<1%" if share < 0.005 else f"{share:.0%}"
_JINJA.globals |= {
    "wording": wording,
    "version": __version__,
    "marked": _marked,
    "families": _FAMILIES,
    "family_of": _FAMILY_OF,
    "nct_id": values.nct_id,
}
