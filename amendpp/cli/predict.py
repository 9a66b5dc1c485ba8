"""`amendpp predict`."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from amendpp.cli import options
from amendpp.cli.batches import Results, Views, format_of, read_batch, write_batch
from amendpp.cli.output import Rows, open_output, quiet_libraries
from amendpp.errors import InputError


def _metadata(*names: str, help: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Metadata, for drafts that lack it")


def predict(
    inputs: options.Inputs,
    model: options.Model = None,
    format: options.BatchFormat = None,
    output: options.Output = None,
    html: options.Html = None,
    explain: Annotated[bool, Option("--explain", help="Add precedents and, in JSON Lines, all the evidence.")] = False,
    device: options.Device = None,
    base_url: options.BaseUrl = None,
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
    chosen = format_of(output, format)
    if explain and chosen is Rows.CSV:
        raise InputError("the evidence does not fit a CSV file: use --format jsonl, or --html")
    if html and output and html.resolve() == output.resolve():
        raise InputError("--html and --output name the same file")
    drafts, alone = read_batch(inputs, base_url)
    drafts = (with_metadata(draft, metadata) for draft in (_one_page(drafts) if html else drafts))

    from amendpp.cli import forecasts
    from amendpp.modeling.sharding import processes
    from amendpp.risk.pipeline import AmendmentClassifier

    quiet_libraries()
    classifier = AmendmentClassifier.from_pretrained(model, device=device or processes().device)
    run: Any = partial(classifier, explain=alone and chosen is Rows.TABLE)
    if html or explain:
        from amendpp.report.advisor import Advisor

        run = Advisor(classifier)
    views = Views(forecasts.write_report if alone or explain else forecasts.write_listing, forecasts.write_csv)
    also = partial(_write_page, html, inputs) if html else None
    write_batch(run, drafts, views, chosen, output, inputs, alone=alone, also=also)


def _one_page(drafts: Iterator[Any]) -> list[Any]:
    from amendpp.report.pages import MAX_DRAFTS

    if len(listed := list(islice(drafts, MAX_DRAFTS + 1))) > MAX_DRAFTS:
        raise InputError(f"a page holds {MAX_DRAFTS} drafts at most; for more, use --output with .csv or .jsonl")
    return listed


def _write_page(path: Path, inputs: list[str], results: Results) -> None:
    from amendpp.report.pages import forecast_page

    with open_output(path, inputs) as stream:
        stream.write(forecast_page(list(results)))
