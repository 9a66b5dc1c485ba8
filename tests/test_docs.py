"""The manual's examples, on fictional files. A tiny encoder stands in for every other, and trains for one epoch."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from amendpp.cli import app
from amendpp.records import read_versions
from amendpp.records.writing import write_table
from tests.entities.corpora import write_corpus
from tests.records.protocols import pdf_protocol, word_protocol
from tests.support import DEMO, DRAFT, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These wait for people or reach a server. Their options are checked here, and their work where those are mocked.
ONLY_PARSED = re.compile(r"harvest|push|app$|annotate|agreement|--base-url")


def blocks(page, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL))


@pytest.fixture
def files(run, demo_store):
    for name, text in {"draft.txt": DRAFT, "old.txt": DRAFT, "new.txt": DRAFT.replace("65", "75")}.items():
        Path(name).write_text(text)
    rows = [version.to_row() for version in read_versions(DEMO / "histories.csv")]
    for name in ("trials.xlsx", "trials.parquet"):
        write_table(rows, ["nct_id", "eligibility_criteria"], name)
    assert run("export", "--output", "histories.parquet")[0] == 0
    for name in ("labels.csv", "splits.csv"):
        shutil.copy(DEMO / "labels.csv", name)
    assert run("build", "--labels", "labels.csv", "--splits", "splits.csv")[0] == 0
    word_protocol().save("protocol.docx")
    pdf_protocol("amended.pdf", 6)
    shutil.make_archive("chia", "zip", write_corpus(Path("chia"), 10))
    shutil.make_archive("leaf", "zip", write_corpus(Path("leaf"), 3, first_id=91000000))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "amendpp " in blocks(page, "sh")], ids=lambda page: page.stem
)
def test_commands(page, run, files, encoder):
    for line in re.findall(r"^amendpp (.*)", blocks(page, "sh").replace("\\\n", ""), re.MULTILINE):
        words = shlex.split(re.sub(r"[\[\]]", "", line).replace("NCT01234567", "NCT99900001"), comments=True)
        command, rest = get_command(app), words
        while hasattr(command, "commands"):
            command, rest = command.commands[rest[0]], rest[1:]
        given = command.make_context("amendpp", list(rest)).params
        if ONLY_PARSED.search(" ".join(words)):
            continue
        if "encoder" in given and not str(given["encoder"]).startswith("runs/"):
            words = [*shlex.split(re.sub(r"--encoder \S+", "", shlex.join(words))), "--encoder", encoder]
        small = {"epochs": 1, "pretrain_epochs": 1, "max_length": 32, "fold": 0}
        words += [f"--{name.replace('_', '-')}={value}" for name, value in small.items() if name in given]
        status, _, err = run(*words)
        assert status == 0, f"{line}: {err}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem)
def test_python(page, capsys):
    exec(blocks(page, "python"), {})
    assert capsys.readouterr().out


def test_the_readme_shows_the_real_output(run):
    printed = " ".join(run("predict", ROOT / "examples" / "draft_protocol.txt")[1].split())
    for part in blocks(ROOT / "README.md", "text").split("..."):
        assert " ".join(part.split()) in printed


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
