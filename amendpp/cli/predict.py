"""`amendpp predict`."""

from collections import deque
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer
from typer import Argument, Option

from amendpp.cli.options import BaseUrl, Device, Model
from amendpp.cli.output import open_output, quiet_libraries, say, source_of
from amendpp.errors import InputError


class Format(StrEnum):
    """How forecasts are written."""

    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


def _metadata(*names: str, help: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Metadata, for drafts that lack it")


def predict(
    inputs: Annotated[
        list[str], Argument(help="Text files, tables, registry records, folders or NCT ids; - reads standard input.")
    ],
    model: Model = None,
    format: Annotated[
        Format | None, Option(help="By default a table, or what the extension of --output says.", case_sensitive=False)
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", dir_okay=False, help="Write to this file.")] = None,
    device: Device = None,
    base_url: BaseUrl = None,
    title: Annotated[str | None, _metadata("--title", "--brief-title", help="The trial's short title.")] = None,
    condition: Annotated[list[str] | None, _metadata(help="A condition under study. May be repeated.")] = None,
    intervention: Annotated[list[str] | None, _metadata(help="An intervention's name. May be repeated.")] = None,
    intervention_type: Annotated[list[str] | None, _metadata(help="Such as drug or device. May be repeated.")] = None,
    phase: Annotated[list[str] | None, _metadata(help="Such as 2, II or 2/3.")] = None,
    study_type: Annotated[str | None, _metadata(help="Interventional or observational.")] = None,
    sponsor_class: Annotated[str | None, _metadata(help="Such as industry, NIH or other.")] = None,
    enrollment: Annotated[str | None, _metadata(help="The planned number of participants.")] = None,
) -> None:
    """Forecast the risk that draft criteria will be amended. The draft never leaves this machine."""
    from amendpp.records import Trial
    from amendpp.records.drafts import with_metadata
    from amendpp.registry.lookup import read_inputs

    metadata = Trial.from_row(
        {
            "brief_title": title,
            "conditions": condition,
            "interventions": intervention,
            "intervention_types": intervention_type,
            "phases": phase,
            "study_type": study_type,
            "sponsor_class": sponsor_class,
            "enrollment": enrollment,
        }
    )
    chosen = format or _format_of(output)
    sources = [source_of(name) for name in inputs]
    drafts = (with_metadata(draft, metadata) for draft in read_inputs(sources, base_url=base_url))
    opening = list(islice(drafts, 2))
    if len(opening) == 1 and isinstance(opening[0], InputError):  # no need to load a model to say so
        raise opening[0]

    from amendpp.modeling.sharding import is_main_process, processes, sharded
    from amendpp.risk.pipeline import AmendmentClassifier

    quiet_libraries()
    classifier = AmendmentClassifier.from_pretrained(model, device=device or processes().device)
    results = sharded(classifier, chain(opening, drafts))
    if not is_main_process():  # under torchrun it scores its share, and the main process writes
        deque(results, maxlen=0)
        return
    with open_output(output, inputs) as stream:
        failed = _write(results, chosen, stream, alone=len(opening) == 1)
    if failed:
        say(f"error: {failed:,} of the inputs could not be scored; the output gives the cause for each")
        raise typer.Exit(1)


def _format_of(output: Path | None) -> Format:
    suffix = output.suffix.lower() if output else ""
    if suffix in (".xlsx", ".xls", ".tsv", ".parquet"):
        raise InputError(f"forecasts cannot be written as {suffix}: use .csv, which spreadsheets open, or .jsonl")
    return {".csv": Format.CSV, ".jsonl": Format.JSONL, ".json": Format.JSONL}.get(suffix, Format.TABLE)


def _write(results: Iterable[dict[str, Any]], format: Format, stream: TextIO, *, alone: bool) -> int:
    """Write the results, and return how many were errors. The error of a lone input is raised."""
    from amendpp.cli import forecasts
    from amendpp.records.writing import write_jsonl

    if alone and "error" in (results := list(results))[0]:
        raise InputError(f"{results[0]['id']}: {results[0]['error']}")
    failed = 0

    def counted() -> Iterator[dict[str, Any]]:
        nonlocal failed
        for result in results:
            failed += "error" in result
            yield result

    view = forecasts.write_report if alone else forecasts.write_listing
    {Format.TABLE: view, Format.JSONL: write_jsonl, Format.CSV: forecasts.write_csv}[format](counted(), stream)
    return failed
