"""`amendpp import` and `amendpp build`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from amendpp.cli.output import say


def import_(files: Annotated[list[Path], Argument(help="Tables with one row for each trial and date.")]) -> None:
    """Add dated versions of trials to the store."""
    from amendpp.registry import import_files

    imported = import_files(files)
    say(f"Read {imported.versions:,} versions, {imported.new:,} of them new. The store has {imported.trials:,} trials.")


def build(
    labels: Annotated[Path | None, Option(help="A table of nct_id and amended (0 or 1).")] = None,
    splits: Annotated[Path | None, Option(help="A table of nct_id and split. All its trials are kept.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A folder, in place of the one in AMENDPP_HOME.")
    ] = None,
) -> None:
    """Write the amend and amend_llm datasets from the store."""
    from amendpp import dataset

    summary = dataset.build(labels=labels, splits=splits, output=output)
    for (config, split), trials in sorted(summary.trials.items()):
        say(f"{config} {split}: {trials:,} trials, {summary.amended[config, split]:,} amended")
