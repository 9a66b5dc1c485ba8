import json
from pathlib import Path

import pytest
from transformers import AutoTokenizer, pipeline

from amendpp import InputError
from amendpp.entities import crossvalidation
from amendpp.entities.reading import SPECIAL, Reader
from amendpp.entities.training import train
from tests.encoders import make_tokenizer, save_encoder
from tests.entities.corpora import write_corpus

TEXT = "asthma within 6 months of screening\nAge 18 years or older"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"))


def found(entities):
    return [(entity["entity_group"], entity["word"]) for entity in entities]


@pytest.mark.parametrize("recipe", ["paper", "spans"])
def test_a_tagger_learns_and_is_measured_as_it_was_saved(run, corpus, encoder, recipe):
    options = ["--encoder", encoder, "--recipe", recipe, "--epochs=40", "--learning-rate=0.02", "--batch-size=12"]
    status, out, _ = run("entities", "train", corpus, "-o", "tagger", "--half", *options)
    assert status == 0
    assert "Strict P" in out
    tag = pipeline("eligibility-ner", model="tagger")
    expected = [
        ("Condition", "asthma"),
        ("Temporal", "within 6 months of screening"),
        ("Person", "Age"),
        ("Value", "18 years or older"),
    ]
    assert found(tag(TEXT)) == expected
    if recipe == "spans":
        assert found(tag(TEXT, nested=True)) == [*expected[:2], ("Reference_point", "screening"), *expected[2:]]
    else:
        assert pipeline("token-classification", model="tagger")("asthma")[0]["entity"] == "B-Condition"
        with pytest.raises(InputError, match="--recipe spans"):
            tag(TEXT, nested=True)

    scores = json.loads(run("entities", "evaluate", corpus, "--model=tagger", "--fold=0", "--format=json")[1])
    card = Path("tagger/README.md").read_text()
    assert (
        "| Overall | {precision:.3f} | {recall:.3f} | {f1:.3f} |".format(**scores["flat"]["strict"]["Overall"]) in card
    )
    assert str(corpus.parent) not in card + Path("tagger/config.json").read_text()
    assert "was trained on 3 of these 3 trials" in run("entities", "evaluate", corpus, "--model=tagger", "--fold=1")[2]


@pytest.mark.parametrize("architecture", ["distilbert", "modernbert"])
def test_other_architectures_take_a_span_head(corpus, tmp_path, architecture):
    encoder = save_encoder(tmp_path / "encoder", architecture)
    scores = train("tagger", corpus, encoder=encoder, recipe="spans", epochs=40, learning_rate=0.01, batch_size=12)
    assert scores["test"].flat["strict"]["Overall"].f1 > 0.6
    assert ("Person", "Age") in found(pipeline("eligibility-ner", model="tagger")(TEXT))


def test_a_student_learns_from_its_teacher_alone(run, corpus, encoder):
    fast = ["--encoder", encoder, "--recipe=spans", "--learning-rate=0.02", "--batch-size=4"]
    assert run("entities", "train", corpus, "-o", "teacher", *fast, "--epochs=15")[0] == 0
    texts = (f"asthma within {n} months of screening\nAge {n} years or older" for n in range(1500))
    Path("texts.jsonl").write_text("".join(json.dumps({"eligibility_criteria": text}) + "\n" for text in texts))
    command = ["entities", "train", corpus, "-o", "student", *fast, "--teacher=teacher", "--unlabelled=texts.jsonl"]
    assert run(*command, "--epochs=0.01")[0] == 0
    assert ("Person", "Age") in found(pipeline("eligibility-ner", model="student")(TEXT))
    assert "1,500 other trials, model-labelled" in Path("student/README.md").read_text()
    assert "the teacher needs the same" in run(*command, "--fold=3")[2]


def test_cross_validation_resumes_and_compares(run, corpus, encoder, tmp_path, monkeypatch):
    command = ["entities", "cross-validate", corpus, "-o", "runs", "--encoder", encoder, "--epochs=1", "--fold=0"]
    assert run(*command)[0] == 0
    fitted, fit = [], crossvalidation.fit_tagger
    monkeypatch.setattr(crossvalidation, "fit_tagger", lambda *args: fitted.append(len(args[0])) or fit(*args))
    assert run(*command, "--fold=1")[0] == 0
    other = write_corpus(tmp_path / "other", 5, condition="Illness", first_id=91000000)
    assert run(*command, "--fold=1", "--add", other, "--map", "Illness=Condition")[0] == 0
    assert fitted == [24, 29, 29]
    page = Path("runs/tables.md").read_text()
    assert all(f"## Table{title}" in page for title in (" 4", " 5", " 6: with other added", "s 7 and 8"))
    assert page.count("| 0 1 |") == 2
    assert "choose another folder" in run(*command, "--types=Value")[2]


def test_adapting_fits_the_vocabulary_and_leaves_out_a_corpus(run, corpus, encoder, tmp_path):
    rows = [{"nct_id": "NCT90000000", "eligibility_criteria": "zebra " * 500}]
    rows.append({"nct_id": "NCT95000000", "eligibility_criteria": "No nephrectomy. " * 50})
    Path("texts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    command = ["entities", "adapt", "texts.jsonl", "-o", "adapted", "--encoder", encoder, "--without", corpus]
    assert run(*command, "--vocabulary-size=100")[0] == 0
    adapted = AutoTokenizer.from_pretrained("adapted")
    assert len(tokenizer.tokenize("nephrectomy")) > len(adapted.tokenize("nephrectomy")) == 1
    assert "zebra" not in adapted.get_vocab()
    assert pipeline("fill-mask", model="adapted")("No [MASK].")


def test_describe(run, corpus, encoder):
    status, out, _ = run("entities", "describe", corpus, "--encoder", encoder)
    assert status == 0
    assert ["Reference_point", "30", "0", "30"] in map(str.split, out.splitlines())
    assert "of the distinct words whole" in out


@pytest.mark.parametrize("kind", ["WordPiece", "BPE", "Unigram"])
def test_windows_cover_every_word_once_and_never_overflow(kind):
    text = "Inclusion criteria:\n* Age \\> 18\n* " + "History of asthma, " * 40 + "or diabetes\n* [SEP] consent"
    windows = Reader(make_tokenizer(kind), 24, 24)(text)
    assert max(map(len, windows)) <= 24
    places = {
        at
        for window in windows
        for start, end in zip(window.starts, window.ends, strict=True)
        for at in range(start, end)
        if start != SPECIAL
    }
    assert "".join(text[at] for at in sorted(places)).replace(" ", "") == "".join(text[22:].replace("*", "").split())
