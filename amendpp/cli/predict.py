"""`amendpp predict`."""

from typing import Annotated, Any

from typer import Option

from amendpp.cli import options
from amendpp.cli.batches import Views, format_of, read_batch, write_batch
from amendpp.cli.output import quiet_libraries


def _metadata(*names: str, help: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Metadata, for drafts that lack it")


def predict(
    inputs: options.Inputs,
    model: options.Model = None,
    format: options.BatchFormat = None,
    output: options.Output = None,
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
    chosen = format or format_of(output)
    drafts, alone = read_batch(inputs, base_url)

    from amendpp.cli import forecasts
    from amendpp.modeling.sharding import processes
    from amendpp.risk.pipeline import AmendmentClassifier

    quiet_libraries()
    classifier = AmendmentClassifier.from_pretrained(model, device=device or processes().device)
    views = Views(forecasts.write_report if alone else forecasts.write_listing, forecasts.write_csv)
    drafts = (with_metadata(draft, metadata) for draft in drafts)
    write_batch(classifier, drafts, views, chosen, output, inputs, alone=alone)
