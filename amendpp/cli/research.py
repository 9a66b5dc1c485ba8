"""`amendpp pretrain` and `amendpp reproduce`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from amendpp.cli import options
from amendpp.cli.options import given
from amendpp.cli.output import quiet_libraries, say


class Objective(StrEnum):
    """What pretraining masks."""

    CAMLM = "camlm"
    SPAN_MLM = "span-mlm"
    MLM = "mlm"


def pretrain(
    output: options.Checkpoint,
    dataset: options.Dataset = "amendpp",
    config: options.Config = "amend_llm",
    encoder: options.Encoder = None,
    objective: Objective = Objective.CAMLM,
    p_span: Annotated[float, Option(help="The chance of masking a token that was later changed.")] = 0.8,
    p_low: Annotated[float, Option(help="The chance of masking any other token.")] = 0.05,
    epochs: float = 3,
    learning_rate: float = 5e-5,
    batch_size: options.BatchSize = None,
    accumulation: options.Accumulation = None,
    max_length: options.MaxLength = None,
    truncate: options.Truncate = False,
    paper: options.Paper = False,
    seed: options.Seed = 0,
) -> None:
    """Pretrain an encoder with CAMLM or an ablation of it. Run it again to resume."""
    from amendpp.camlm import pretraining

    quiet_libraries()
    loss = pretraining.pretrain(
        output,
        dataset,
        config,
        objective=objective.value,
        p_span=p_span,
        p_low=p_low,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        **given(
            encoder=encoder,
            batch_size=batch_size,
            accumulation=accumulation,
            max_length=max_length,
            truncate=truncate,
            paper=paper,
        ),
    )
    say(f"Saved to {output}, with a mean training loss of {loss:.3f}")


def reproduce(
    output: Annotated[Path, Option("--output", "-o", file_okay=False, help="The folder for the tables and steps.")],
    dataset: options.Dataset = "amendpp",
    table: Annotated[list[int] | None, Option(help="3, 4, 5, 7, 8, 9 or 10. May be repeated; all by default.")] = None,
    encoder: options.Encoder = None,
    backbone: Annotated[list[str] | None, Option(help="For Table 10. By default BERT, Longformer and BioBERT.")] = None,
    pretrain_epochs: float = 3,
    epochs: Annotated[float, Option(help="Of fine-tuning.")] = 10,
    pretrain_learning_rate: float = 5e-5,
    learning_rate: Annotated[float, Option(help="Of fine-tuning.")] = 2e-5,
    batch_size: options.BatchSize = None,
    max_length: options.MaxLength = None,
    truncate: options.Truncate = False,
    paper: options.Paper = False,
    seed: options.Seed = 0,
) -> None:
    """Run the paper's tables, and write them as Markdown, JSON and plots. Run it again to resume."""
    from amendpp.experiments import reproducing

    quiet_libraries()
    reproducing.reproduce(
        output,
        dataset,
        progress=say,
        pretrain_epochs=pretrain_epochs,
        epochs=epochs,
        pretrain_learning_rate=pretrain_learning_rate,
        learning_rate=learning_rate,
        seed=seed,
        **given(
            tables=table,
            encoder=encoder,
            backbones=backbone,
            batch_size=batch_size,
            max_length=max_length,
            truncate=truncate,
            paper=paper,
        ),
    )
    typer.echo(output / "tables.md")
