"""Forecasts, written for people or for programs."""

from collections import Counter
from itertools import groupby
from typing import TextIO

from amendpp.cli.batches import Results
from amendpp.cli.output import console, printable
from amendpp.records.writing import write_csv as write_rows

_BAR = 40
_CAVEAT = "The risk is an association, not advice. Many criteria keep patients safe."


def write_csv(results: Results, stream: TextIO) -> None:
    """One row to a trial, with the number of its criteria."""
    rows = (result | {"criteria": len(result["criteria"])} if "criteria" in result else result for result in results)
    write_rows(rows, ("id", "label", "score", "risk", "base_rate", "criteria", "error"), stream)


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
    """A trial's risk beside the base rate, then its criteria as they were read."""
    from rich.table import Table
    from rich.text import Text

    screen = console(stream)
    for result in results:
        risk, base = result["risk"], result["base_rate"]
        screen.print(printable(result["id"]), style="bold")
        screen.print(f"Risk of a substantive amendment over the trial's life: {risk / base:.1f} times the base rate\n")
        for name, value, style in (("This draft", risk, "red" if risk > base else "green"), ("Base rate", base, "")):
            bar = "█" * round(value * _BAR)
            screen.print(
                Text.assemble(
                    f"  {name:<10} ", (f"{value:>4.0%} ", "bold"), (bar, style), ("░" * (_BAR - len(bar)), "dim")
                )
            )

        numbers: Counter[str] = Counter()
        for section, criteria in groupby(result["criteria"], key=lambda criterion: criterion["section"]):
            screen.print(f"\n{section.title()} criteria", style="bold")
            table = Table.grid(padding=(0, 1))
            table.add_column(justify="right", style="dim", min_width=4)
            table.add_column(overflow="fold")
            for criterion in criteria:
                depth = criterion["depth"]
                numbers[section] += not depth
                table.add_row(
                    "" if depth else f"{numbers[section]}.",
                    "  " * (depth - 1) + "- " * bool(depth) + printable(criterion["text"]),
                )
            screen.print(table)
        screen.print(f"\n{_CAVEAT}", style="dim")
