import csv
import json
from pathlib import Path

import pytest

from tests.support import DEMO, DRAFT, MARKUP


@pytest.fixture
def built(run, demo_store):
    assert run("build", "--labels", DEMO / "labels.csv", "--splits", DEMO / "labels.csv")[0] == 0


def test_the_forecast_page(run, built, page):
    Path("draft.txt").write_text(DRAFT + "".join(f"\n- {text}" for text in MARKUP))
    status, out, _ = run(
        "predict", "draft.txt", "--html=report.html", "--format=jsonl", "--phase=2", "--condition=Lung cancer"
    )
    result = json.loads(out)
    assert status == 0
    page.goto(Path("report.html").absolute().as_uri())
    assert page.locator(".bar.own b").inner_text() == f"{result['risk']:.0%}"
    assert page.locator("summary .text").all_inner_texts() == [own["text"] for own in result["criteria"]]
    assert page.locator("summary .text").all_inner_texts()[3:] == MARKUP
    assert page.locator("script, img").count() == 0
    assert page.locator("mark[title=Condition]").first.inner_text() == "Type 2 diabetes"
    assert "Phase 2 oncology trials: " in page.inner_text("body")
    assert "no improvement" in page.inner_text("body")

    age = page.locator("details").first
    assert "(age limit)" in age.inner_text()
    assert "NCT999" in age.locator(".precedent").first.inner_text()
    closed = page.locator("details:not([open])").first.element_handle()
    assert "were edited" not in closed.inner_text()
    closed.query_selector("summary").click()
    assert "were edited" in closed.inner_text()
    assert page.pdf().startswith(b"%PDF")


def test_the_diff_page(run, page):
    Path("old.txt").write_text(DRAFT)
    Path("new.txt").write_text(f"{DRAFT.replace('65', '75')}\n- {MARKUP[0]}")
    assert run("diff", "old.txt", "new.txt", "--html", "diff.html")[0] == 0
    page.goto(Path("diff.html").absolute().as_uri())
    assert page.locator("h2").first.inner_text().startswith("Amended")
    assert (page.locator("del").all_inner_texts(), page.locator("ins").all_inner_texts()) == (["65"], ["75", MARKUP[0]])
    assert "loosens" in page.locator(".modified").inner_text()


def test_a_stored_history_as_a_page(run, demo_store):
    assert run("diff", "NCT99900001", "--html", "diff.html")[0] == 0
    assert "<h1>The changes of NCT99900001</h1>" in Path("diff.html").read_text()


@pytest.mark.parametrize("text", MARKUP)
def test_markup_stays_text_in_the_terminal_and_in_csv(run, text):
    Path("draft.txt").write_text(f"Inclusion criteria:\n- {text}")
    assert text in " ".join(run("predict", "draft.txt")[1].split())
    (row,) = csv.DictReader(run("predict", "draft.txt", "--format=csv")[1].splitlines())
    assert row["likeliest_criterion"] == "'" * text.startswith("=") + text


def test_a_page_holds_several_drafts_and_their_errors_but_has_a_limit(run):
    rows = [{"nct_id": "A", "eligibility_criteria": DRAFT}, {"nct_id": "B", "eligibility_criteria": "N/A"}]
    Path("two.json").write_text(json.dumps(rows))
    Path("many.json").write_text(json.dumps(rows * 51))
    assert run("predict", "two.json", "--html", "two.html")[0] == 1
    assert all(words in Path("two.html").read_text() for words in ("risk: A", "Not scored", "amendpp build"))
    assert "100 drafts at most" in run("predict", "many.json", "--html", "many.html")[2]
    assert not Path("many.html").exists()
    assert "would be overwritten" in run("predict", "two.json", "--html", "two.json")[2]
