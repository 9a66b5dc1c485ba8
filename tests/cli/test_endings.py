"""Ctrl-C, a closed pipe, a full disk and no network end with a short message and no half-written output."""

import json
import resource
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import DRAFT

COMMAND = [sys.executable, "-m", "amendpp"]


@pytest.fixture
def drafts():
    Path("out").mkdir()
    Path("out/risks.jsonl").write_text("earlier")
    Path("drafts.jsonl").write_text((json.dumps({"eligibility_criteria": DRAFT}) + "\n") * 200_000)
    return "drafts.jsonl"


def untouched():
    return [(path.name, path.read_text()) for path in Path("out").iterdir()] == [("risks.jsonl", "earlier")]


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_interruption(drafts, interruption):
    with subprocess.Popen([*COMMAND, "predict", drafts, "-o", "out/risks.jsonl"], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(Path("out").glob(".amendpp-*/*")):
            time.sleep(0.05)
        process.send_signal(interruption)
        assert (process.stderr.read().strip(), process.wait()) == (b"interrupted", 130)
    assert untouched()


def test_closed_pipe(drafts):
    with subprocess.Popen([*COMMAND, "predict", drafts], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"error: the output was closed\n", 1)


@pytest.mark.parametrize("arguments", [["predict", "drafts.jsonl"], ["export"]])
def test_a_file_that_cannot_grow(drafts, demo_store, arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    done = subprocess.run([*COMMAND, *arguments, "-o", "out/risks.jsonl"], capture_output=True, preexec_fn=limit)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"File too large" in done.stderr
    assert untouched()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no full device")
@pytest.mark.parametrize("form", ["table", "json"])
def test_full_standard_output(form):
    Path("draft.txt").write_text(DRAFT)
    with Path("/dev/full").open("w") as full:
        command = [*COMMAND, "diff", "draft.txt", "draft.txt", "--format", form]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"error: No space left on device\n")


def test_no_network(run, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        status, out, err = run("predict", "NCT99900001", "--base-url", url, "-o", "risks.csv")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert not Path("risks.csv").exists()
