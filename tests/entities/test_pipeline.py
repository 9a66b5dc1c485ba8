import csv
import json
from itertools import pairwise
from pathlib import Path

import pytest
from transformers import pipeline

from amendpp import InputError
from amendpp.entities.evaluating import evaluate
from tests.support import DRAFT, LAYOUTS, write_table

TEXT = "Myocardial infarction within 6 months before enrollment"


@pytest.fixture(scope="module")
def tag():
    return pipeline("eligibility-ner")


def found(entities):
    return [(entity["entity_group"], entity["word"]) for entity in entities]


def test_flat_by_default_and_nested_on_request(tag):
    flat = [("Condition", "Myocardial infarction"), ("Temporal", "within 6 months before enrollment")]
    assert found(tag(TEXT)) == flat
    assert list(tag(TEXT)[0]) == ["entity_group", "word", "start", "end", "score"]
    assert found(tag(TEXT, nested=True)) == [*flat, ("Reference_point", "enrollment")]
    assert [entity["nested"] for entity in tag(TEXT, nested=True)] == [False, False, True]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_offsets_index_the_text_as_given(tag, layout):
    sections = {"Inclusion Criteria:": ["Hemoglobin > 9 g/dL", "Asthma"], "Exclusion Criteria:": ["Pregnancy", TEXT]}
    text = LAYOUTS[layout](sections)
    entities = tag(text)
    assert [own["entity_group"] for own in entities] == [own["entity_group"] for own in tag(LAYOUTS["plain"](sections))]
    assert all(text[own["start"] : own["end"]] == own["word"] for own in entities)
    assert entities[1]["word"] in ("> 9 g/dL", "\\> 9 g/dL", "&gt; 9 g/dL")


@pytest.mark.parametrize("between", ["\n", ", "])
def test_a_long_text_is_read_to_its_end(tag, between):
    text = between.join(["History of asthma", "treatment with warfarin"] * 200)
    entities = tag(text)
    assert entities[-1]["end"] == len(text)
    assert found(entities).count(("Drug", "warfarin")) > 180
    assert all(before["end"] <= after["start"] for before, after in pairwise(entities))


def test_collections_and_odd_inputs(tag):
    results = tag([TEXT, "", {"nct_id": "X"}, {"eligibility_criteria": DRAFT}, "\ud800 😀 \x00"], batch_size=2)
    assert [found(results[0]), results[1], found(results[3])] == [found(tag(TEXT)), [], found(tag(DRAFT))]
    assert results[2]["id"] == "X"
    with pytest.raises(InputError, match="limit"):
        tag("asthma " * 100_000)


def test_the_command(run):
    write_table("drafts.csv", [["id", "criteria"], ["A", TEXT], ["B", "=Asthma"]])
    assert "Myocardial infarction" in run("entities", "tag", "drafts.csv")[1]
    first, _ = map(json.loads, run("entities", "tag", "drafts.csv", "--nested", "--format=jsonl")[1].splitlines())
    assert (first["id"], first["entities"][-1]["word"]) == ("A", "enrollment")
    assert run("entities", "tag", "drafts.csv", "missing.txt", "-o", "out.csv")[0] == 1
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert (rows[0]["word"], rows[-1]["id"], bool(rows[-1]["error"])) == ("Myocardial infarction", "missing.txt", True)


def test_the_bundled_tagger_is_small_and_meets_its_target_on_the_unseen_fold(tag, real_data):
    assert sum(path.stat().st_size for path in tag.default_model.iterdir()) <= 30_000_000
    corpus, folds = (
        real_data / "entities" / "chia_without_scope.zip",
        real_data / "entities" / "chia_fold_assignments.json",
    )
    assert evaluate(corpus, folds=folds).flat["strict"]["Overall"].f1 >= 0.65
    with pytest.raises(InputError, match="trained on 900"):
        evaluate(corpus)
