import csv
import io
import json
from pathlib import Path

import pytest

from tests.support import DRAFT, write_table


def test_the_report_sets_the_risk_beside_the_base_rate(run, classifier):
    Path("draft.txt").write_text(DRAFT + " [bold]or[/bold] \x1b[2J nursing")
    status, out, err = run("predict", "draft.txt")
    result = classifier(Path("draft.txt").read_text())
    assert (status, err) == (0, "")
    assert f"This draft  {result['risk']:>3.0%}" in out
    assert f"Base rate   {result['base_rate']:.0%}" in out
    assert "Pregnancy [bold]or[/bold]" in out
    assert "\x1b" not in out


def test_stdin_with_metadata_options(run, classifier, monkeypatch):
    text = DRAFT.replace("\n", "\r\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    _, out, _ = run(
        "predict", "-", "--format", "jsonl", "--phase", "II", "--condition", "Asthma", "--enrollment", "1,200"
    )
    row = {
        "nct_id": "stdin",
        "eligibility_criteria": text,
        "phases": ["PHASE2"],
        "conditions": ["Asthma"],
        "enrollment": 1200,
    }
    assert json.loads(out) == classifier(row)


def test_a_batch_keeps_going_and_its_status_says_so(run):
    write_table("drafts.csv", [["id", "criteria"], ["=A1", DRAFT], ["B", "N/A"], ["C", DRAFT]])
    status, _, err = run("predict", "drafts.csv", "missing.txt", "--output", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert status == 1
    assert "2 of the inputs" in err
    assert [(row["id"], bool(row["risk"]), bool(row["error"])) for row in rows] == [
        ("'=A1", True, False),
        ("B", False, True),
        ("C", True, False),
        ("missing.txt", False, True),
    ]
    assert "B  error: 'N/A' is a placeholder" in run("predict", "drafts.csv")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["empty.txt"], "empty"),
        (["na.txt"], "placeholder"),
        (["titles.csv"], "no eligibility_criteria column"),
        (["missing.txt"], "No such file"),
        (["draft.txt", "--phase", "late"], "not a phase"),
        (["draft.txt", "--model", "no/such/model"], "cannot load the model"),
        (["draft.txt", "--output", "risks.xlsx"], "use .csv"),
        (["draft.txt", "--output", "report.html"], "--html"),
        (["draft.txt", "--device", "gpu"], "cannot use the device"),
        ([".", "--output", "draft.txt"], "would be overwritten"),
        (["draft.txt", "--output", "draft.txt"], "would be overwritten"),
    ],
)
def test_errors_are_one_line(run, arguments, cause):
    for name, text in {"empty.txt": "", "na.txt": "N/A", "titles.csv": "id,title\n1,x", "draft.txt": DRAFT}.items():
        Path(name).write_text(text)
    status, out, err = run("predict", *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert Path("draft.txt").read_text() == DRAFT


@pytest.mark.parametrize("command", [["predict"], ["entities", "tag"], ["diff", "old.txt"]])
def test_another_language_gets_a_message(run, command):
    Path("old.txt").write_text("Les femmes qui ne sont pas enceintes", encoding="utf-8")
    Path("new.txt").write_text("Les femmes qui sont enceintes", encoding="utf-8")
    status, out, err = run(*command, "new.txt")
    assert (status, out) == (1, "")
    assert "English" in err
