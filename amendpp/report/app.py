"""The local web page. It listens on loopback only, and sends nothing anywhere."""

import os
import tempfile
from base64 import b64encode
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from amendpp.errors import InputError
from amendpp.labels import compare
from amendpp.records.drafts import read_one_draft
from amendpp.records.sources import MAX_DOCUMENT_BYTES, Source
from amendpp.report.advisor import Advisor
from amendpp.report.pages import diff_page, forecast_page

_PHASES = [
    ("Early phase 1", "EARLY_PHASE1"),
    *((f"Phase {own}", "|".join(f"PHASE{number}" for number in own.split("/"))) for own in "1 1/2 2 2/3 3 4".split()),
    ("Not applicable", "NA"),
]
_SPONSORS = [("Industry", "INDUSTRY"), ("NIH", "NIH"), ("Other", "OTHER")]
_UNSTATED = [("Not stated", "")]


def serve(advisor: Advisor | None = None, *, port: int | None = None, browser: bool = False) -> None:
    """Run the app until it is interrupted. On a Hugging Face Space, it listens where the Space tells it to."""
    hosted = os.environ.get("SYSTEM") == "spaces" and "SPACE_ID" in os.environ
    # Gradio puts each upload on disk, by default in a folder that all users share and that outlives the app.
    with tempfile.TemporaryDirectory(prefix="amendpp-") as uploads:
        os.environ |= {"GRADIO_TEMP_DIR": uploads, "GRADIO_ANALYTICS_ENABLED": "False"}
        try:
            import gradio as gr
        except ImportError:
            raise InputError("the app needs Gradio: run `pip install '.[app]'` in the clone") from None
        _layout(gr, advisor or Advisor(), hosted).launch(
            server_name=None if hosted else "127.0.0.1",
            server_port=port,
            inbrowser=browser,
            share=False,
            run_history=False,
            enable_monitoring=False,
            mcp_server=False,
            ssr_mode=False,
            footer_links=[],
            max_file_size=MAX_DOCUMENT_BYTES,
            theme=gr.themes.Base(primary_hue="orange", font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        )


def _layout(gr: Any, advisor: Advisor, hosted: bool) -> Any:
    def forecast(text: str, phase: str, condition: str, sponsor: str) -> str:
        draft = {"eligibility_criteria": text, "phases": phase, "conditions": condition, "sponsor_class": sponsor}
        results = list(advisor([draft]))
        if "error" in results[0]:
            return _problem(results[0]["error"])
        return _with_download("amendment-risk.html", lambda whole: forecast_page(results, whole=whole))

    def draft_box(label: str, report: Any, details: Sequence[Any] = ()) -> Any:
        """A text box and its upload button. An upload fills the `details` that it states, and clears the `report`."""
        placeholder, private = "Inclusion criteria:\n- Age 18 to 75 years", gr.InputHTMLAttributes(spellcheck=False)
        text = gr.Textbox(label=label, lines=12, max_lines=20, placeholder=placeholder, html_attributes=private)
        upload, note = gr.UploadButton("Read a protocol: Word, PDF or text", size="md"), gr.HTML()

        def read(path: str) -> list[Any]:
            found = _read_upload(Path(path))[: 2 + len(details)]
            return ["", *(value or gr.skip() for value in found)]

        upload.upload(read, upload, [report, note, text, *details], concurrency_id="work")
        return text

    with gr.Blocks(title="amendpp", analytics_enabled=False) as page:
        gr.Markdown(
            "# Will these eligibility criteria be amended?\n"
            + (
                "**This app is hosted: do not give it a confidential draft.**"
                if hosted
                else "Drafts stay on this machine."
            )
        )
        report, changes = (gr.HTML(apply_default_css=False, render=False) for _ in range(2))
        details = [
            gr.Dropdown([*_UNSTATED, *_PHASES], label="Phase", render=False),
            gr.Textbox(label="Condition", render=False),
            gr.Dropdown([*_UNSTATED, *_SPONSORS], label="Sponsor", render=False),
        ]
        with gr.Tab("Forecast"), gr.Row():
            with gr.Column(scale=2):
                fields = [draft_box("Draft criteria", report, details), *(field.render() for field in details)]
                start = gr.Button("Forecast", variant="primary")
            with gr.Column(scale=3):
                # One job at a time: neither PDFium nor a pipeline may be shared between threads.
                start.click(forecast, fields, report.render(), concurrency_id="work", api_name="forecast")
        with gr.Tab("Compare two versions"):
            versions = []
            with gr.Row():
                for label in ("Earlier version", "Later version"):
                    with gr.Column():
                        versions.append(draft_box(label, changes))
            gr.Button("Compare", variant="primary").click(_compare, versions, changes.render(), api_name="compare")
    return page


def _read_upload(path: Path) -> tuple[str | None, ...]:
    """A note on an upload, which is then deleted, and its criteria, phase, condition and sponsor class."""
    content = path.read_bytes()
    path.unlink()
    try:
        draft = read_one_draft(Source.of_bytes(path.name, content))
    except InputError as error:
        return _problem(str(error)), None, None, None, None
    note, phase = Markup("Read from {}.").format(draft.source or path.name), "|".join(sorted(draft.phases))
    sponsor = draft.sponsor_class if draft.sponsor_class in (None, "INDUSTRY", "NIH") else "OTHER"
    listed = any(phase == code for _, code in _PHASES)
    return note, draft.eligibility_criteria, phase if listed else None, "; ".join(draft.conditions), sponsor


def _compare(old_text: str, new_text: str) -> str:
    try:
        if not (old_text and new_text and old_text.strip() and new_text.strip()):
            raise InputError("give both versions")
        steps = [("", compare(old_text, new_text))]
    except InputError as error:
        return _problem(str(error))
    return _with_download("changes.html", lambda whole: diff_page("What changed", steps, whole=whole))


def _with_download(name: str, render: Callable[[bool], str]) -> str:
    """A report after a link that holds the whole page, so that none is kept on the server."""
    page = b64encode(render(True).encode(errors="replace")).decode()
    link = f'<a download="{name}" href="data:text/html;base64,{page}">Download the report</a>'
    return f'<div class="amendpp">{link}</div>{render(False)}'


def _problem(message: str) -> str:
    return Markup('<p role="alert"><b>Cannot use this:</b> {}.</p>').format(message)
