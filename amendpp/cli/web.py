"""`amendpp app`."""

from typing import Annotated

from typer import Option

from amendpp.cli import options
from amendpp.cli.output import quiet_libraries


def app(
    model: options.Model = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="By default, the first free one from 7860.")] = None,
    browser: Annotated[bool, Option(help="Open the page in the browser.")] = True,
) -> None:
    """Forecast and compare drafts in the browser. Only this machine can reach the page."""
    from amendpp.report.advisor import Advisor
    from amendpp.report.app import serve
    from amendpp.risk.pipeline import AmendmentClassifier

    quiet_libraries()
    serve(Advisor(AmendmentClassifier.from_pretrained(model)), port=port, browser=browser)
