"""`amendpp train` and `amendpp evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from amendpp.cli.output import Format, console, quiet_libraries, say

if TYPE_CHECKING:
    from amendpp.experiments.evaluating import Evaluation

Dataset = Annotated[str, Option(help="The built dataset, or another folder or Hub repository.")]
Config = Annotated[str, Option(help="amend_llm, amend or demo.")]


def train(
    output: Annotated[Path, Option("--output", "-o", help="The checkpoint's folder.")],
    dataset: Dataset = "amendpp",
    config: Config = "amend_llm",
    refit: Annotated[bool, Option("--refit", help="After measuring on the test split, fit on all splits.")] = False,
    notes: Annotated[Path | None, Option(help="Markdown on the data's origin and limits, for the card.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Train a forecaster and write it with its model card."""
    from amendpp import experiments

    quiet_libraries()
    for name, evaluation in experiments.train(output, dataset, config, refit=refit, notes=notes, seed=seed).items():
        _print_metrics(name, evaluation)
    say(f"Saved to {output}")


def evaluate(
    model: Annotated[
        str | None, Option(help="A checkpoint folder or Hub repository, in place of the bundled model.")
    ] = None,
    dataset: Dataset = "amendpp",
    config: Config = "amend_llm",
    split: str = "test",
    text_only: Annotated[bool, Option("--text-only", help="Hide the metadata from the model.")] = False,
    resamples: Annotated[int, Option(min=0, max=100_000, help="Bootstrap resamples.")] = 1000,
    format: Format = Format.TABLE,
) -> None:
    """Measure a forecaster on trials that it was not trained on."""
    from amendpp import experiments

    quiet_libraries()
    evaluation = experiments.evaluate(model, dataset, config, split=split, text_only=text_only, resamples=resamples)
    if format is Format.JSON:
        typer.echo(json.dumps(evaluation.to_dict(), indent=2))
        return
    _print_metrics(f"{config} {split}", evaluation)
    if evaluation.calibration:
        typer.echo("Calibration of the trials followed beyond 4 years")
    for group in evaluation.calibration:
        typer.echo(f"  {group['trials']:>6,} trials   mean risk {group['risk']:>4.0%}   amended {group['rate']:>4.0%}")


def _print_metrics(title: str, evaluation: "Evaluation") -> None:
    from amendpp.evaluation.metrics import NAMES

    screen = console()
    screen.print(f"{title}: {evaluation.trials:,} trials, {evaluation.amended:,} amended (95% intervals)", style="bold")
    for key, estimate in evaluation.metrics.items():
        screen.print(f"  {NAMES[key]:<44}{estimate}")
    screen.print()
