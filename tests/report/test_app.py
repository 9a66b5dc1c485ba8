import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.records.protocols import word_protocol
from tests.support import DRAFT, MARKUP

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def app(browser, tmp_path_factory):
    """The app's address and its temporary folder. Gradio's own variables must not open it to the network."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    scratch = tmp_path_factory.mktemp("app")
    environment = {"TMPDIR": str(scratch), "AMENDPP_HOME": str(scratch / "home"), "GRADIO_SERVER_NAME": "127.0.0.2"}
    command = [sys.executable, "-u", "-m", "amendpp", "app", "--no-browser", f"--port={port}"]
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert f"http://127.0.0.1:{port}" in next(line for line in process.stdout if "http" in line)
            yield f"http://127.0.0.1:{port}", scratch
        finally:
            process.send_signal(signal.SIGINT)
    assert not list(scratch.glob("amendpp-*"))


def test_paste_forecast_and_download(app, page):
    page.goto(app[0])
    page.get_by_label("Draft criteria").fill("N/A")
    page.get_by_role("button", name="Forecast", exact=True).last.click()
    expect(page.get_by_role("alert").filter(has_text="placeholder")).to_be_visible()

    page.get_by_label("Draft criteria").fill(DRAFT + "".join(f"\n- {text}" for text in MARKUP))
    page.get_by_label("Phase").click()
    page.get_by_role("option", name="Phase 3", exact=True).click()
    page.get_by_label("Condition").fill("Breast cancer")
    page.get_by_role("button", name="Forecast", exact=True).last.click()
    expect(page.get_by_text("Phase 3 oncology trials:")).to_be_visible()
    assert page.locator("summary .text").all_inner_texts()[3:] == MARKUP
    page.locator("details.criterion:not([open]) summary").first.click()
    expect(page.locator("details.criterion[open]")).to_have_count(4)
    with page.expect_download() as download:
        page.get_by_text("Download the report").click()
    assert "Phase 3 oncology trials:" in Path(download.value.path()).read_text()


def test_upload_and_compare(app, page):
    word_protocol().save("protocol.docx")
    page.goto(app[0])
    page.get_by_role("tab", name="Compare two versions").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Read a protocol").first.click()
    chooser.value.set_files("protocol.docx")
    expect(page.get_by_text('Read from "5.1 Inclusion Criteria"')).to_be_visible()
    assert not list(app[1].rglob("protocol.docx"))
    page.get_by_label("Later version").fill(page.get_by_label("Earlier version").input_value().replace("75", "80"))
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.locator("ins")).to_have_text("80")
