"""`amendpp label`, `agreement`, `train-judge` and `annotate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from amendpp.cli.output import printable, progress_bar, say

annotate = typer.Typer(no_args_is_help=True, help="Have people label edits: export a sheet, and import it filled in.")

Split = Annotated[str, Option(help="A split of the built dataset, or 'all' for every stored trial.")]


class Method(StrEnum):
    """Who labels."""

    LOCAL = "local"
    LLM = "llm"
    COT = "cot"
    CASCADE = "cascade"


def label(
    method: Annotated[Method, Option(help="cascade is local first, and llm where in doubt.")] = Method.LOCAL,
    base_url: Annotated[
        str | None, Option("--base-url", "--endpoint", help="An OpenAI-compatible server's /v1.")
    ] = None,
    model: Annotated[str | None, Option(help="Its model. By default the paper's Qwen2.5-7B-Instruct-1M.")] = None,
    confidence: Annotated[
        float | None, Option(min=0.5, max=1, help="The cascade asks below this. By default 0.9.")
    ] = None,
    concurrency: Annotated[int, Option(min=1, max=1024, help="Calls in flight at once.")] = 8,
    timeout: Annotated[float, Option(min=0.01, help="Seconds to wait for one answer.")] = 120,
    retries: Annotated[int, Option(min=0, help="Further tries of a call that failed.")] = 4,
    max_characters: Annotated[int, Option(min=1, help="A longer diff is recorded as too long.")] = 60_000,
    judge: Annotated[Path | None, Option(help="A local judge from train-judge, in place of the bundled one.")] = None,
) -> None:
    """Label the stored histories. Nothing is sent anywhere unless you name a server."""
    from amendpp.labels import labelling, llm
    from amendpp.labels.judge import Judge

    limits = concurrency, timeout, retries, max_characters
    endpoint = llm.Endpoint(base_url, model or llm.DEFAULT_MODEL, *limits) if base_url else None
    with progress_bar("Labelling") as progress:
        done = labelling.label(
            method,
            endpoint,
            confidence=confidence or labelling.CASCADE_CONFIDENCE,
            judge=Judge.load(judge) if judge else None,
            progress=progress,
        )
    for (labeller, amended), trials in sorted(done.labels.items()):
        say(f"{labeller}: {trials:,} {'amended' if amended else 'unchanged'}")
    if endpoint:
        say(f"{done.calls:,} LLM calls")
    if done.problems:
        causes = ", ".join(f"{trials:,} {cause}" for cause, trials in done.problems.items())
        say(f"error: some trials got no label ({causes}); run the command again to retry them")
        raise typer.Exit(1)


def agreement(
    reference: Annotated[
        Path | None, Option(help="A table of nct_id and amended. By default, the annotators' labels.")
    ] = None,
    split: Split = "all",
) -> None:
    """Print how often each labelling method agrees with reference labels: the paper's Table 6."""
    from amendpp.labels import agreement as table

    rows = table.agreement(reference, _trials_of(split))
    typer.echo(f"{'Method':<12}{'Trials':>8}{'Mismatches':>12}{'Unanswered':>12}{'Match rate':>12}   The paper's")
    for method, row in rows.items():
        paper = f"{table.PAPER[method]:.2%}" if method in table.PAPER else "-"
        typer.echo(
            f"{method:<12}{row.trials:>8,}{row.mismatches:>12,}{row.unanswered:>12,}{row.match_rate:>12.2%}   {paper}"
        )
    if seen := rows["local"].trained_on:
        say(f"The bundled judge was trained on {seen:,} of these trials, so its rate here is too high.")


def train_judge(
    labels: Annotated[Path, Option(help="A table of nct_id and amended, for trials in the store.")],
    output: Annotated[Path, Option("--output", "-o", dir_okay=False, help="The JSON file to write.")],
) -> None:
    """Train a local judge, and print its cross-validated agreement."""
    from amendpp.labels import judge_training

    for group, result in judge_training.train_judge(labels, output).results.items():
        typer.echo(f"{group}: {result['agree']:,} of {result['trials']:,} ({result['agree'] / result['trials']:.2%})")


@annotate.command("export")
def export_sheet(
    output: Annotated[Path, Option("--output", "-o", dir_okay=False, help="The sheet to write: .xlsx or .csv.")],
    split: Split = "test",
) -> None:
    """Write the edited trials as a sheet with an empty `amended` column."""
    from amendpp.labels import annotation

    say(f"Wrote {annotation.export_sheet(output, _trials_of(split)):,} trials. Fill `amended` with 1 or 0.")


@annotate.command("import")
def import_sheets(
    sheets: Annotated[list[Path], Argument(help="One filled sheet for each annotator.")],
    consensus: Annotated[bool, Option("--consensus", help="The sheet settles earlier disagreements.")] = False,
) -> None:
    """Store people's labels, which `build` puts before all others, and list the disagreements."""
    from amendpp.labels import annotation

    labels, disagreements = annotation.import_sheets(sheets, consensus=consensus)
    for nct_id, votes in disagreements.items():
        typer.echo(printable("  ".join([nct_id, *(f"{Path(sheet).name}: {vote:d}" for sheet, vote in votes.items())])))
    say(f"Read {labels:,} labels. {len(disagreements):,} trials are in dispute, and keep their earlier label.")


def _trials_of(split: str) -> set[str] | None:
    if split == "all":
        return None
    from amendpp.dataset.loading import load

    return set(load("amendpp", "amend_llm", splits=(split,))[split]["nct_id"])
