"""`amendpp train` and `amendpp evaluate`."""

import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from amendpp.cli import options
from amendpp.cli.output import Format, console, quiet_libraries, say

if TYPE_CHECKING:
    from amendpp.experiments.evaluating import Evaluation


class Kind(StrEnum):
    """The kinds of forecaster."""

    LINEAR = "linear"
    LOGISTIC = "logistic"
    FOREST = "forest"
    FINE_TUNED = "fine-tuned"


def train(
    output: options.Checkpoint,
    dataset: options.Dataset = "amendpp",
    config: options.Config = "amend_llm",
    kind: Annotated[Kind, Option(help="linear needs no encoder; logistic and forest keep it frozen.")] = Kind.LINEAR,
    refit: Annotated[bool, Option("--refit", help="After measuring on the test split, fit on all splits.")] = False,
    notes: options.Notes = None,
    encoder: options.Encoder = None,
    fields: Annotated[
        str | None, Option(help="Metadata for an encoder. By default conditions,interventions,phases.")
    ] = None,
    epochs: Annotated[float | None, Option(help="Of fine-tuning. By default 10.")] = None,
    learning_rate: Annotated[float | None, Option(help="Of fine-tuning. By default 2e-5.")] = None,
    batch_size: options.BatchSize = None,
    accumulation: options.Accumulation = None,
    max_length: options.MaxLength = None,
    truncate: options.Truncate = False,
    paper: options.Paper = False,
    seed: options.Seed = 0,
) -> None:
    """Train a forecaster and write it with its model card. Run it again to resume."""
    from amendpp import experiments
    from amendpp.modeling.sharding import is_main_process

    quiet_libraries()
    chosen = options.given(
        encoder=encoder,
        fields=None if fields is None else fields.replace(",", " ").split(),
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        accumulation=accumulation,
        max_length=max_length,
        truncate=truncate,
        paper=paper,
    )
    evaluations = experiments.train(
        output, dataset, config, kind=kind.value, refit=refit, notes=notes, seed=seed, **chosen
    )
    if is_main_process():
        for name, evaluation in evaluations.items():
            _print_metrics(name, evaluation)
        say(f"Saved to {output}")


def evaluate(
    model: options.Model = None,
    dataset: options.Dataset = "amendpp",
    config: options.Config = "amend_llm",
    split: str = "test",
    text_only: Annotated[bool, Option("--text-only", help="Hide the metadata from the model.")] = False,
    resamples: Annotated[int, Option(min=0, max=100_000, help="Bootstrap resamples.")] = 1000,
    format: Format = Format.TABLE,
) -> None:
    """Measure a forecaster on trials that it was not trained on."""
    from amendpp import experiments
    from amendpp.modeling.sharding import is_main_process

    quiet_libraries()
    evaluation = experiments.evaluate(model, dataset, config, split=split, text_only=text_only, resamples=resamples)
    if not is_main_process():
        return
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
        screen.print(f"  {NAMES[key]:<46}{estimate}")
    screen.print()
