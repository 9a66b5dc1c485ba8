import json
import shutil

import pytest

from amendpp import InputError
from amendpp.entities.corpus import count_spans, in_types_of, load_corpus, types_of
from amendpp.entities.folds import assign_folds, split_corpus
from amendpp.entities.training import with_added
from tests.entities.corpora import write_brat, write_corpus


def words(row, column="entities"):
    return [(span["type"], row["text"][span["start"] : span["end"]]) for span in row[column]]


def test_chia_has_the_counts_of_the_papers_table_2(real_data, caplog):
    corpus = load_corpus(real_data / "entities" / "chia_without_scope.zip")
    counts = count_spans(corpus)
    assert {name: own["spans"] for name, own in counts.items()} == {
        "Condition": 12039, "Drug": 3801, "Qualifier": 4157, "Measurement": 3305, "Procedure": 3595,
        "Observation": 1216, "Temporal": 3580, "Negation": 843, "Device": 386, "Multiplier": 671, "Person": 1666,
        "Value": 4002, "Visit": 165, "Mood": 616, "Reference_point": 934,
    }  # fmt: skip
    assert counts["Reference_point"]["dropped"] / 934 == pytest.approx(0.95, abs=0.01)
    assert len(set(corpus["trial"])) == 1000
    assert "NCT03460002_inc.ann, line 6: the span says 'Person" in caplog.text


@pytest.mark.parametrize(("name", "documents", "kind"), [("leaf.zip", 811, "Modifier"), ("frd_test.tsv", 4482, "age")])
def test_the_other_public_corpora_load(real_data, name, documents, kind):
    corpus = load_corpus(real_data / "entities" / name)
    assert len(corpus) == documents
    assert kind in types_of(corpus)


@pytest.mark.parametrize("packed", [False, True])
def test_flattening_merges_fragments_and_keeps_the_outer_span(tmp_path, packed):
    extra = "T2\tCondition 21 28;6 11\tfailure renal\nT3\tLine 0 4\tNone\r\nR1\tOR Arg1:T1 Arg2:T2\t\n"
    path = write_brat(tmp_path / "corpus", "NCT90000001_exc", "None\r\nrenal or [Condition heart failure]", extra)
    (row,) = load_corpus(shutil.make_archive("corpus", "zip", path) if packed else path)
    assert row["trial"] == "NCT90000001"
    assert words(row) == [("Condition", "renal or heart failure")]
    assert row["entities"][0]["fragments"] == 2
    assert words(row, "dropped") == [("Condition", "heart failure")]
    assert words(row, "ignored") == [("Line", "None")]
    assert types_of(load_corpus(path, "all")) == ["Condition", "Line"]


def test_a_span_that_does_not_match_is_reported_and_stays_where_it_is(tmp_path, caplog):
    path = write_brat(tmp_path / "corpus", "a", "[Drug aspirin] or warfarin", "T2\tDrug 10 18\twarfarin\n")
    assert words(load_corpus(path)[0]) == [("Drug", "aspirin"), ("Drug", " warfari")]
    assert "a.ann, line 2: the span says 'warfarin', but the text has ' warfari'" in caplog.text


def test_texts_whose_line_endings_were_changed_are_refused(tmp_path):
    for text in write_corpus(tmp_path / "corpus").glob("*.txt"):
        text.write_bytes(text.read_bytes().replace(b"\r\n", b"\n") + b"\n\n")
    with pytest.raises(InputError, match=r"line endings.*NCT90000000_inc\.ann, line 3"):
        load_corpus(tmp_path / "corpus")


@pytest.mark.parametrize(
    "tags",
    [("O", "B-Drug", "I-Drug", "B-Drug"), ("O", "I-Drug", "I-Drug", "B-Drug"), ("O", "B-Drug", "E-Drug", "S-Drug")],
)
@pytest.mark.parametrize(("between", "newline"), [(" ", "\n"), ("\tNN\t", "\r\n"), (" ", "\r")])
def test_conll(tmp_path, tags, between, newline):
    sentence = [f"{word}{between}{tag}" for word, tag in zip(("No", "folic", "acid", "iron"), tags, strict=True)]
    lines = ["-DOCSTART- O", "", *sentence, "", "", "Adults B-Person", "", "-DOCSTART- O", "", "None O"]
    (tmp_path / "a.conll").write_bytes(newline.join(lines).encode("utf-8-sig"))
    first, second = load_corpus(tmp_path / "a.conll")
    assert first["text"] == "No folic acid iron\nAdults"
    assert words(first) == [("Drug", "folic acid"), ("Drug", "iron"), ("Person", "Adults")]
    assert first["trial"] != second["trial"]


def test_frd_counts_from_one(tmp_path):
    (tmp_path / "a.tsv").write_text("1:7:chronic_disease,11:18:treatment\tasthma on insulin\n\n\tnothing\n")
    assert [words(row) for row in load_corpus(tmp_path / "a.tsv")] == [
        [("chronic_disease", "asthma"), ("treatment", "insulin")],
        [],
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.ann": "T1\tDrug 0 3\tabc"}, "no .txt file"),
        ({"a.ann": "T1\tDrug 0 9\tabc", "a.txt": "abc"}, "a.ann, line 1: the span 0-9 is not within"),
        ({"a.ann": "\nT1 Drug 0 3 abc", "a.txt": "abc"}, "a.ann, line 2: expected an id"),
        ({"a.bio": "No O\nprior therapy"}, "a.bio, line 2: expected a word and a tag"),
        ({"a.tsv": "1:3:age\tab\n1-3\tab"}, "a.tsv, line 2: expected start:end:label"),
        ({}, "no annotated spans"),
    ],
)
def test_a_broken_corpus_is_refused_with_its_place(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_corpus(tmp_path)


def test_folds_part_trials_and_not_documents(tmp_path):
    path = write_brat(write_corpus(tmp_path / "corpus"), "NCT90000000_exc", "[Drug aspirin]")
    corpus = load_corpus(path)
    folds = assign_folds(corpus["trial"][:])
    splits = [{name: set(own["trial"]) for name, own in split_corpus(corpus, folds, k).items()} for k in range(10)]
    assert {tuple(map(len, split.values())) for split in splits} == {(24, 3, 3)}
    assert len(set.union(*(split["test"] for split in splits))) == 30
    assert splits[9]["validation"] == splits[0]["test"]


def test_given_folds(tmp_path):
    folds = {"NCT90000000": 0, "NCT90000001": 1, "NCT90000002": 2}
    (tmp_path / "a.json").write_text(json.dumps({"n_folds": 3, "trial_fold": folds}))
    (tmp_path / "a.csv").write_text("NCT Number;Fold\n" + "".join(f"{key};{fold}\n" for key, fold in folds.items()))
    assert assign_folds(folds, "a.json") == assign_folds(folds, "a.csv") == folds
    with pytest.raises(InputError, match="no fold to 1 trials, such as NCT90000003"):
        assign_folds([*folds, "NCT90000003"], "a.json")


def test_an_added_corpus_takes_the_common_types_and_leaves_out_held_out_trials(tmp_path):
    corpus = load_corpus(write_corpus(tmp_path / "main"))
    other = load_corpus(write_corpus(tmp_path / "other", 31, condition="chronic_disease"))
    added = in_types_of(other, corpus)
    assert "Condition" in types_of(added)
    assert types_of(in_types_of(other, corpus, {"chronic_disease": "Value"})) == ["Value"]
    splits = with_added(split_corpus(corpus, assign_folds(corpus["trial"][:]), 0), [added])
    assert len(splits["train"]) == 24 + 25
    assert not set(splits["train"]["trial"]) & {*splits["test"]["trial"], *splits["validation"]["trial"]}
    with pytest.raises(InputError, match="names the type 'Drug'"):
        in_types_of(other, corpus, {"Drug": "Value"})
