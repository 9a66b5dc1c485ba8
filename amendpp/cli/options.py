"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from amendpp.cli.output import Rows

Inputs = Annotated[
    list[str],
    Argument(help="Word, PDF or text files, tables, registry records, folders or NCT ids; - reads standard input."),
]
BatchFormat = Annotated[
    Rows | None, Option(help="By default a table, or what the extension of --output says.", case_sensitive=False)
]
Output = Annotated[Path | None, Option("--output", "-o", dir_okay=False, help="Write to this file.")]
Html = Annotated[Path | None, Option(dir_okay=False, help="Also write a page to read or print.")]
Notes = Annotated[Path | None, Option(help="Markdown on the data's origin and limits, for the card.")]
BaseUrl = Annotated[str | None, Option(help="In place of https://clinicaltrials.gov.")]
Model = Annotated[str | None, Option(help="A checkpoint folder or Hub repository, in place of the bundled model.")]
Device = Annotated[str | None, Option(help="Such as cpu or cuda:1. By default, the best at hand.")]
Checkpoint = Annotated[Path, Option("--output", "-o", help="The checkpoint's folder.")]
Dataset = Annotated[str, Option(help="The built dataset, or another folder or Hub repository.")]
Config = Annotated[str, Option(help="amend_llm, amend or demo.")]
Encoder = Annotated[str | None, Option(help="An encoder's name or folder. By default, BioBERT.")]
BatchSize = Annotated[int | None, Option(help="For each process. By default 16.")]
Accumulation = Annotated[int | None, Option(help="Batches to each optimiser step. By default 1.")]
MaxLength = Annotated[int | None, Option(help="Tokens in a window. By default, the encoder's limit.")]
Truncate = Annotated[bool, Option("--truncate", help="Read only the first window of each text.")]
Paper = Annotated[bool, Option("--paper", help="Undo our improvements on the paper: see docs/research.md.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]


def given(**values: Any) -> dict[str, Any]:
    """The options that were set, so that the function's own defaults hold for the rest."""
    return {name: value for name, value in values.items() if value is not None and value is not False}
