"""`amendpp diff`."""

import json
from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer
from typer import Argument

from amendpp.cli import options
from amendpp.cli.output import Format, console, open_output, say, source_of, word_diff
from amendpp.errors import InputError

if TYPE_CHECKING:
    from amendpp.labels import Comparison
    from amendpp.records import History

_STYLES = {"added": "green", "removed": "red", "modified": "yellow", "cosmetic": "dim"}


class _Changes(NamedTuple):
    title: str
    steps: list[tuple[str, "Comparison"]]
    notes: list[str]
    plain: dict[str, Any]


def diff(
    old: Annotated[str, Argument(help="A file with the earlier criteria (- for standard input), or a stored NCT id.")],
    new: Annotated[str | None, Argument(help="A file with the later criteria.")] = None,
    format: Format = Format.TABLE,
    html: options.Html = None,
) -> None:
    """Show what changed between two versions of criteria, or along a stored trial's history, and whether it matters."""
    changes = _of_trial(old) if new is None else _of_files(old, new)
    if html:
        from amendpp.report.pages import diff_page

        with open_output(html, [old, new or old]) as stream:
            stream.write(diff_page(changes.title, changes.steps, changes.notes))
    for note in changes.notes:
        if new:
            say(note)
        elif format is Format.TABLE:  # a history's extent is part of the result
            typer.echo(note)
    if format is Format.JSON:
        typer.echo(json.dumps(changes.plain, indent=2))
        return
    for heading, comparison in changes.steps:
        _print_comparison(heading, comparison)


def _of_files(old: str, new: str) -> _Changes:
    from amendpp.labels.timeline import compare_versions
    from amendpp.records.drafts import read_one_draft

    drafts = [read_one_draft(source_of(name)) for name in (old, new)]
    comparison = compare_versions(*drafts, screen=True)
    notes = [f"{draft.nct_id}: read {draft.source}" for draft in drafts if draft.source]
    return _Changes(
        f"From {PurePath(old).name} to {PurePath(new).name}", [("", comparison)], notes, comparison.to_dict()
    )


def _of_trial(name: str) -> _Changes:
    from amendpp.labels.timeline import stored_timeline
    from amendpp.records import values

    if not (nct_id := values.nct_id(name)):
        raise InputError("give two files, or the NCT id of a stored trial")
    history, timeline = stored_timeline(nct_id)
    steps, entries = [], []
    for version, comparison in timeline:
        number = "snapshot" if version.registry_version is None else f"version {version.registry_version}"
        status = (version.overall_status or "status unknown").replace("_", " ").lower()
        steps.append((f"{version.date}, {number}, {status}", comparison))
        described = {"version": version.registry_version, "date": str(version.date), "status": version.overall_status}
        entries.append(described | comparison.to_dict())
    plain = {"id": nct_id, "complete_history": history.complete, "timeline": entries}
    return _Changes(f"The changes of {nct_id}", steps, list(_extent(history, changed=bool(steps))), plain)


def _extent(history: "History", *, changed: bool) -> Iterator[str]:
    known = "every version is known" if history.complete else "versions in between may be missing"
    yield f"{history.nct_id}, followed from {history.seen[0].date} to {history.last_seen}; {known}"
    if not changed:
        yield "No change between the stored criteria" if len(history.seen) > 1 else "One text is stored"
    for version in history.versions:
        if version.registry_version and version.criteria_unchanged is False and not version.has_criteria:
            yield f"Version {version.registry_version} of {version.date} changed eligibility, but is not stored"


def _print_comparison(heading: str, comparison: "Comparison") -> None:
    from rich.padding import Padding
    from rich.text import Text

    from amendpp.report.wording import describe_change, verdict

    screen = console()
    if heading:
        screen.print()
        screen.rule(heading, align="left")
    screen.print(verdict(comparison), style="bold")
    for change in comparison.changes:
        screen.print(Text.assemble("\n", (change.kind, f"bold {_STYLES[change.kind]}"), "  ", describe_change(change)))
        screen.print(Padding(word_diff(change.old_text, change.new_text), (0, 0, 0, 2), expand=False))
