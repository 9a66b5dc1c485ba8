"""Forecasts, written for people or for programs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TextIO

from amendpp.cli.batches import Results
from amendpp.cli.output import console, printable, word_diff
from amendpp.records.writing import write_csv as write_rows
from amendpp.report import wording

if TYPE_CHECKING:
    from rich.console import Console

_BAR = 40


def write_csv(results: Results, stream: TextIO) -> None:
    """One row to a trial, with the number of its criteria and the one most likely to be edited."""

    def rows() -> Iterator[dict[str, Any]]:
        for result in results:
            criteria = result.get("criteria", [])
            top = [criteria[at] for at in wording.likeliest(criteria, 1)]
            likeliest = {"likeliest_criterion": top[0]["text"], "its_risk": top[0]["risk"]} if top else {}
            yield result | {"criteria": len(criteria) or None} | likeliest

    columns = "id label score risk base_rate addition_risk criteria likeliest_criterion its_risk error"
    write_rows(rows(), columns.split(), stream)


def write_listing(results: Results, stream: TextIO) -> None:
    """One line to a trial, written as it arrives."""
    stream.write(f"{'Risk':>5}  {'Base rate':>9}  {'Ratio':>5}  {'Criteria':>8}  Trial\n")
    for result in results:
        if "error" in result:
            line = f"{'-':>5}  {'-':>9}  {'-':>5}  {'-':>8}  {result['id']}  error: {result['error']}"
        else:
            risk, base = result["risk"], result["base_rate"]
            line = f"{risk:>5.0%}  {base:>9.0%}  {risk / base:>5.1f}  {len(result['criteria']):>8}  {result['id']}"
        stream.write(printable(line) + "\n")


def write_report(results: Results, stream: TextIO) -> None:
    """Each explained forecast: the risk beside the base rate, the criteria, and the evidence on the likeliest."""
    screen = console(stream)
    for result in results:
        screen.print(printable(result["id"]), style="bold")
        if "error" in result:
            screen.print(printable(f"error: {result['error']}") + "\n")
            continue
        _print_risk(screen, result)
        _print_criteria(screen, result["criteria"])
        _print_evidence(screen, result["criteria"])
        screen.print(f"\n{wording.CAVEAT} For all the evidence, use --html.\n", style="dim")


def _print_risk(screen: "Console", result: dict[str, Any]) -> None:
    from rich.text import Text

    risk, base = result["risk"], result["base_rate"]
    if "found_under" in result:
        screen.print(printable(f"Read from {result['found_under']}"), style="dim")
    screen.print(f"Risk of a substantive amendment over the trial's life: {risk / base:.1f} times the base rate\n")
    for name, value, style in (("This draft", risk, "red" if risk > base else "green"), ("Base rate", base, "")):
        bar = "█" * round(value * _BAR)
        rest = "░" * (_BAR - len(bar))
        screen.print(Text.assemble(f"  {name:<10} ", (f"{value:>4.0%} ", "bold"), (bar, style), (rest, "dim")))
    lines = [
        *map(wording.describe_group, result["comparable"]),
        *(wording.describe_reasons(result["reasons"], raising=raising) for raising in (True, False)),
        ""
        if result["addition_risk"] is None
        else f"The chance of an added criterion is {result['addition_risk']:.0%}.",
    ]
    screen.print("", *map(printable, filter(None, lines)), sep="\n")


def _print_criteria(screen: "Console", criteria: list[dict[str, Any]]) -> None:
    from rich.table import Table

    for heading, rows in wording.by_heading(criteria):
        scored = rows[0][0]["risk"] is not None
        screen.print(f"\n{printable(heading)}{', with the risk of an edit' * scored}", style="bold")
        table = Table.grid(padding=(0, 1))
        table.add_column(justify="right", min_width=5 * scored)
        table.add_column(justify="right", style="dim", min_width=4)
        table.add_column(overflow="fold")
        for criterion, likeliest in rows:
            level, label, text = criterion["level"], criterion["label"], printable(criterion["text"])
            cells = ("", f"{'  ' * (level - 1)}{label} {text}") if level else (label, text)
            table.add_row(f"{criterion['risk']:.0%}" if scored else "", *cells, style="yellow" if likeliest else None)
        screen.print(table)


def _print_evidence(screen: "Console", criteria: list[dict[str, Any]]) -> None:
    from rich.padding import Padding
    from rich.text import Text

    for rank, at in enumerate(wording.likeliest(criteria)):
        criterion = criteria[at]
        screen.print("" if rank else "\nMost likely to be edited", style="bold")
        screen.print(Padding(Text(printable(criterion["text"]), "yellow"), (0, 0, 0, 2), expand=False))
        told = (wording.describe_reasons(criterion["reasons"], raising=True), wording.describe_history(criterion))
        lines = [Text(printable(line)) for line in told if line] + [
            Text(printable(f"{own['nct_id']} {own['fate']}: ")) + word_diff(own["before"], own["after"])
            for own in criterion.get("precedents", ())
        ]
        screen.print(Padding(Text("\n").join(lines), (0, 0, 0, 4), expand=False))
