"""`amendpp diff`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from amendpp.cli.output import Format, console, printable, source_of
from amendpp.errors import InputError

if TYPE_CHECKING:
    from rich.text import Text

    from amendpp.labels import Comparison

_STYLES = {"added": "green", "removed": "red", "modified": "yellow", "cosmetic": "dim"}


def diff(
    old: Annotated[str, Argument(help="A file with the earlier criteria (- for standard input), or a stored NCT id.")],
    new: Annotated[str | None, Argument(help="A file with the later criteria.")] = None,
    format: Format = Format.TABLE,
) -> None:
    """Show what changed between two versions of criteria, or along a stored trial's history, and whether it matters."""
    from amendpp.labels.timeline import compare_versions
    from amendpp.records import values
    from amendpp.records.drafts import read_one_draft

    if new is None:
        if not (nct_id := values.nct_id(old)):
            raise InputError("give two files, or the NCT id of a stored trial")
        _show_timeline(nct_id, format)
        return
    comparison = compare_versions(read_one_draft(source_of(old)), read_one_draft(source_of(new)))
    if format is Format.JSON:
        typer.echo(json.dumps(comparison.to_dict(), indent=2))
    else:
        _print_comparison(comparison)


def _show_timeline(nct_id: str, format: Format) -> None:
    from amendpp.labels.timeline import stored_timeline

    history, steps = stored_timeline(nct_id)
    if format is Format.JSON:
        entries = [
            {"version": version.registry_version, "date": str(version.date), "status": version.overall_status}
            | comparison.to_dict()
            for version, comparison in steps
        ]
        typer.echo(json.dumps({"id": nct_id, "complete_history": history.complete, "timeline": entries}, indent=2))
        return
    screen = console()
    extent = "every version is known" if history.complete else "versions in between may be missing"
    screen.print(f"{nct_id}, followed from {history.seen[0].date} to {history.last_seen}; {extent}")
    for version, comparison in steps:
        number = "snapshot" if version.registry_version is None else f"version {version.registry_version}"
        screen.print()
        screen.rule(
            f"{version.date}, {number}, {(version.overall_status or 'status unknown').replace('_', ' ').lower()}",
            align="left",
        )
        _print_comparison(comparison)
    if not steps:
        screen.print("No change between the stored criteria" if len(history.seen) > 1 else "One text is stored")
    for version in history.versions:
        if version.registry_version and version.criteria_unchanged is False and not version.has_criteria:
            screen.print(f"Version {version.registry_version} of {version.date} changed eligibility, but is not stored")


def _print_comparison(comparison: "Comparison") -> None:
    from rich.padding import Padding
    from rich.text import Text

    screen = console()
    verdict = "Amended" if comparison.amended else "Not amended" if comparison.changes else "The same criteria"
    screen.print(
        f"{verdict} (confidence {min(comparison.confidence, 0.99 if comparison.changes else 1):.0%})", style="bold"
    )
    for change in comparison.changes:
        details = [change.section, *(reason for reason in change.reasons if reason != "criterion"), change.direction]
        screen.print(
            Text.assemble("\n", (change.kind, f"bold {_STYLES[change.kind]}"), "  ", ", ".join(filter(None, details)))
        )
        screen.print(Padding(_word_diff(change.old_text or "", change.new_text or ""), (0, 0, 0, 2), expand=False))


def _word_diff(old_text: str, new_text: str) -> "Text":
    """Marked as by `git diff --word-diff`, so that it also reads without colour."""
    from rapidfuzz.distance import LCSseq
    from rich.text import Text

    old, new = printable(old_text).split(), printable(new_text).split()
    parts = []
    at = to = 0
    for old_start, new_start, size in LCSseq.editops(old, new).as_matching_blocks():
        runs = (
            (old[at:old_start], "[-{}-]", "red"),
            (new[to:new_start], "{{+{}+}}", "green"),
            (old[old_start : old_start + size], "{}", ""),
        )
        parts += [Text(marks.format(" ".join(words)), style) for words, marks, style in runs if words]
        at, to = old_start + size, new_start + size
    return Text(" ").join(parts)
