import csv
import datetime
import random
from pathlib import Path

import pytest
from datasets import load_dataset, load_from_disk

from amendpp.dataset import build
from amendpp.dataset.exporting import export
from amendpp.registry import Store, import_files
from dataset_scripts.amendpp_dataset import AmendPlusPlus
from tests.hub.fake_hub import Hub
from tests.support import DRAFT, python, write_table


def add(*rows):
    import_files([write_table("rows.csv", [["id", "date", "status", "criteria"], *rows])])


def built(**choices):
    summary = build(**choices)
    return {
        row["nct_id"]: row | {"split": split} for split, rows in load_dataset("amendpp").items() for row in rows
    }, summary


def twice(name, text, year=2020):
    return [[name, f"{year + later}-01-01", "Recruiting", text] for later in (0, 1)]


def text(seed):
    chance = random.Random(seed)
    return "\n".join(f"- Finding{chance.randrange(10**6)} of kind {chance.randrange(10**6)} today" for _ in range(12))


def test_closed_and_briefly_followed_trials_are_left_out_and_counted():
    add(
        *twice("KEPT", text(1)),
        ["CLOSED", "2020-01-01", "Completed", text(2)],
        ["CLOSED", "2021-01-01", "Completed", text(2)],
    )
    add(
        ["BRIEF", "2020-01-01", "Recruiting", text(3)],
        ["BRIEF", "2020-02-01", "Recruiting", text(3)],
        ["BARE", "2020-01-01", "", ""],
    )
    rows, summary = built()
    assert list(rows) == ["KEPT"]
    assert summary.left_out == {
        "first seen after enrolment closed": 1,
        "followed too briefly": 1,
        "with no criteria": 1,
    }
    assert len(built(keep_closed=True, min_follow_up=30)[0]) == 3


def test_labels_can_stop_where_recruitment_closed():
    add(*twice("LATE", DRAFT), ["LATE", "2023-01-01", "Completed", DRAFT.replace("65", "75")])
    labels = write_table("labels.csv", [["id", "amended"], ["LATE", 1]])
    assert built(labels=labels)[0]["LATE"]["label"] == 1
    row = built(labels=labels, before_close=True)[0]["LATE"]
    assert (row["label"], row["follow_up_days"], row["last_status"]) == (0, 366, "COMPLETED")


def test_an_unknown_status_is_not_open_and_other_studies_can_be_left_out():
    add(
        *twice("OPEN", text(1)),
        *([name, date, "Unknown status", own] for name, date, _, own in twice("STALE", text(2))),
    )
    rows = [["id", "date", "intervention types", "criteria"], ["PUMP", "2020-01-01", "Device", DRAFT]]
    import_files([write_table("device.csv", rows)])
    assert built(drug_trials=True)[1].left_out == {"first seen after enrolment closed": 1, "not drug trials": 1}


def test_splits_are_stable_and_keep_near_duplicates_together():
    add(*(row for seed in range(100) for row in twice(f"M{seed}", text(seed))))
    before = {name: row["split"] for name, row in built()[0].items()}
    add(*(row for seed in range(100) for row in twice(f"A{seed}", text(seed) + " or before", year=2015)))
    after = {name: row["split"] for name, row in built()[0].items()}
    assert set(before.values()) == {"train", "validation", "test"}
    assert all(after[name] == after[f"A{name[1:]}"] == split for name, split in before.items())


def test_a_split_by_date():
    add(*twice("OLD", text(1), 2010), *twice("MID", text(2), 2015), *twice("NEW", text(3)), *twice("COPY", text(1)))
    rows, summary = built(validation_from=datetime.date(2015, 1, 1), test_from=datetime.date(2018, 1, 1))
    assert {name: row["split"] for name, row in rows.items()} == {"OLD": "train", "MID": "validation", "NEW": "test"}
    assert summary.left_out == {"like a trial of another split": 1}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_exported_versions_import_again_unchanged(demo_store, monkeypatch, suffix):
    def stored():
        with Store() as store:
            return list(store.histories())

    add(["FORMULA", "2020-01-01", "Recruiting", "- Adults\n- Asthma"])
    before = stored()
    export(f"versions.{suffix}")
    monkeypatch.setenv("AMENDPP_HOME", "other")
    import_files([f"versions.{suffix}"])
    assert stored() == before


def test_exported_changes(run):
    rows = [
        ["id", "date", "start date", "criteria"],
        ["A", "2020-01-01", "", DRAFT],
        ["A", "2020-03-11", "March 2020", DRAFT.replace("65", "60")],
    ]
    import_files([write_table("rows.csv", rows)])
    assert run("export", "--changes", "--output", "changes.csv")[0] == 0
    (change,) = csv.DictReader(Path("changes.csv").read_text("utf-8-sig").splitlines())
    assert [*change.values()][2:] == [
        "2020-03-11",
        "",
        "10",
        "inclusion",
        "Age 18 to 65 years",
        "Age 18 to 60 years",
        "modified",
        "threshold",
        "tightens",
    ]


def test_the_real_cohort_comes_back_equal_from_the_hub_and_the_loading_script(
    real_data, cohort_home, cohort, monkeypatch
):
    monkeypatch.setenv("AMENDPP_HOME", str(cohort_home))
    with Hub().running() as environment:
        python("-m", "amendpp", "push", "owner/amendpp", **environment)
        code = "import datasets; datasets.config.USE_PARQUET_EXPORT = False;"
        code += "datasets.load_dataset('owner/amendpp', 'amend_llm').save_to_disk('back')"
        python("-c", code, **environment)
    tables = {name: str(real_data / "registry" / f"{name}.csv") for name in ("labels", "splits")}
    builder = AmendPlusPlus(config_name="amend_llm", **tables)
    builder.download_and_prepare()
    for other in (load_from_disk("back"), builder.as_dataset()):
        assert {split: rows.to_list() for split, rows in other.items()} == {
            split: rows.to_list() for split, rows in cohort.items()
        }
    card = (cohort_home / "amendpp" / "README.md").read_text()
    assert "| Test | 1,183 (241 / 942) | 1,183 (241 / 942) |" in card
    assert "The source is [ClinicalTrials.gov]" in card
