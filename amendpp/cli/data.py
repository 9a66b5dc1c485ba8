"""`amendpp harvest`, `import`, `export`, `build` and `push`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from amendpp.cli.options import BaseUrl
from amendpp.cli.output import progress_bar, say


def harvest(
    nct_ids: Annotated[list[str] | None, Argument(help="Trials to fetch. By default, all drug trials.")] = None,
    condition: Annotated[str | None, Option(help="Only drug trials of this condition.")] = None,
    limit: Annotated[int | None, Option(min=1, help="At most this many trials.")] = None,
    all_versions: Annotated[bool, Option("--all-versions", help="Not only those whose criteria changed.")] = False,
    base_url: BaseUrl = None,
    rate: Annotated[float, Option(help="Requests a second. The registry asks for 1.")] = 1.0,
) -> None:
    """Fetch record histories from ClinicalTrials.gov into the store. Run it again to resume or refresh."""
    from amendpp.registry import client, harvesting

    with progress_bar("Harvesting") as progress:
        done = harvesting.harvest(
            nct_ids or (),
            condition=condition,
            limit=limit,
            all_versions=all_versions,
            base_url=base_url or client.BASE_URL,
            rate=rate,
            progress=progress,
        )
    for nct_id, reason in done.skipped.items():
        say(f"skipped {nct_id}: {reason}")
    stored, skipped = len(done.stored), len(done.skipped)
    say(f"{stored + skipped:,} trials: {stored:,} stored and {skipped:,} skipped, in {done.requests:,} requests.")
    if not stored:
        raise typer.Exit(1)


def import_(
    files: Annotated[
        list[Path], Argument(help="Tables, the registry's JSON, XML or pages, AACT, or zips and folders.")
    ],
    date: Annotated[str | None, Option(help="The date of snapshots that carry none, such as AACT's.")] = None,
) -> None:
    """Add histories or dated snapshots to the store."""
    from amendpp.records import values
    from amendpp.registry import import_files

    imported = import_files(files, date=values.date(date))
    say(f"Read {imported.versions:,} versions, {imported.new:,} of them new. The store has {imported.trials:,} trials.")


def export(
    output: Annotated[Path, Option("--output", "-o", dir_okay=False, help=".csv, .tsv, .xlsx, .jsonl or .parquet.")],
    changes: Annotated[bool, Option("--changes", help="One row for each change, not each version.")] = False,
) -> None:
    """Write the stored versions, under cthist's column names, or their changes."""
    from amendpp.dataset import exporting

    say(f"Wrote {exporting.export(output, changes=changes):,} rows to {output}")


def build(
    labels: Annotated[Path | None, Option(help="A table of nct_id and amended (0 or 1).")] = None,
    splits: Annotated[Path | None, Option(help="A table of nct_id and split. All its trials are kept.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A folder, in place of the one in AMENDPP_HOME.")
    ] = None,
    min_follow_up: Annotated[int, Option(min=0, help="Leave out trials followed for fewer days.")] = 120,
    keep_closed: Annotated[
        bool, Option("--keep-closed", help="Keep trials first seen after enrolment closed.")
    ] = False,
    drug_trials: Annotated[bool, Option("--drug-trials", help="Keep only interventional drug trials.")] = False,
    before_close: Annotated[bool, Option("--before-close", help="Count only edits before recruitment closed.")] = False,
    test_from: Annotated[str | None, Option(help="Split by date: test on trials first seen from this day.")] = None,
    validation_from: Annotated[str | None, Option(help="With --test-from, where validation begins.")] = None,
) -> None:
    """Write the amend and amend_llm datasets from the store."""
    from amendpp import dataset
    from amendpp.records import values

    summary = dataset.build(
        labels=labels,
        splits=splits,
        output=output,
        min_follow_up=min_follow_up,
        keep_closed=keep_closed,
        drug_trials=drug_trials,
        before_close=before_close,
        test_from=values.date(test_from),
        validation_from=values.date(validation_from),
    )
    for (config, split), trials in sorted(summary.trials.items()):
        say(f"{config} {split}: {trials:,} trials, {summary.amended[config, split]:,} amended")
    for reason, trials in summary.left_out.items():
        say(f"left out: {trials:,} {reason}")


def push(
    repository: Annotated[str, Argument(help="Its name on the Hub: owner/name.")],
    folder: Annotated[Path | None, Argument(help="A checkpoint or dataset. By default, the built dataset.")] = None,
    public: Annotated[bool, Option("--public", help="Let anyone see it. By default it is private.")] = False,
) -> None:
    """Publish a dataset or a checkpoint to the Hugging Face Hub."""
    from amendpp import hub
    from amendpp.dataset.location import built_folder

    typer.echo(hub.push(folder or built_folder(), repository, public=public))
