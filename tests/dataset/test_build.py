from pathlib import Path

import datasets
import pytest
from datasets import load_dataset

from amendpp import InputError
from amendpp.dataset import build
from amendpp.registry import import_files
from tests.support import DEMO, write_table

LABELS = DEMO / "labels.csv"


def by_id(config):
    return {row["nct_id"]: row for rows in load_dataset("amendpp", config).values() for row in rows}


def test_only_the_demo_loads_before_a_build():
    assert datasets.get_dataset_config_names("amendpp") == ["demo"]
    assert load_dataset("amendpp", "demo").num_rows == {"train": 22, "validation": 6, "test": 8}
    for config in ("amend", "amend_llm", None):
        with pytest.raises(FileNotFoundError, match="amendpp build"):
            load_dataset("amendpp", config)


def test_the_configs_differ_on_cosmetic_edits_and_share_their_test_split(demo_store):
    build(labels=LABELS, splits=LABELS)
    raw, denoised = by_id("amend"), by_id("amend_llm")
    # Amended, only laid out anew, and "4" respelled as "four".
    trials = ["NCT99900001", "NCT99900011", "NCT99900005"]
    assert [(raw[trial]["label"], denoised[trial]["label"]) for trial in trials] == [(1, 1), (0, 0), (1, 0)]
    assert [len(raw[trial]["versions"]) for trial in trials] == [3, 1, 2]
    first = denoised[trials[0]]
    assert (first["label_source"], first["follow_up_days"], first["phases"]) == ("file:fictional", 1700, ["PHASE2"])
    assert "18 to 75 years" in first["eligibility_criteria"]
    test = load_dataset("amendpp", "amend", split="test").to_list()
    assert test == list(load_dataset("amendpp", "amend_llm", split="test", streaming=True))
    assert len(test) == 8
    assert datasets.get_dataset_config_names("amendpp") == ["amend_llm", "amend", "demo"]


def test_a_rebuild_is_never_stale(demo_store, home):
    for label in (1, 0, 1):
        build(labels=write_table("labels.csv", [["nct_id", "amended"], ["NCT99900001", label]]), splits=LABELS)
        assert by_id("amend_llm")["NCT99900001"]["label"] == label
    assert len(list(home.rglob("*.parquet"))) == 6


def test_a_trial_seen_once_is_kept_only_if_the_splits_name_it(demo_store):
    import_files([write_table("one.csv", [["id", "date", "criteria"], ["ONCE", "2020-01-01", "Adults"]])])
    build()
    assert "ONCE" not in by_id("amend")
    build(splits=write_table("splits.csv", [["id", "split"], ["ONCE", "Val"]]))
    assert "ONCE" in load_dataset("amendpp", "amend", split="validation")["nct_id"]
    with pytest.raises(InputError, match="names NEVER"):
        build(splits=write_table("splits.csv", [["id", "split"], ["NEVER", "test"]]))


def test_the_name_can_point_elsewhere(demo_store, monkeypatch):
    build(output="elsewhere")
    monkeypatch.setenv("AMENDPP_DATASET", "elsewhere")
    assert len(by_id("amend")) == 36
    card = Path("elsewhere/README.md")
    card.write_text(card.read_text().replace("amendpp_format_version: 1", "amendpp_format_version: 9"))
    with pytest.raises(InputError, match="format version 9"):
        by_id("amend")


def test_someone_elses_readme_is_not_overwritten(demo_store):
    Path("README.md").write_text("Mine")
    with pytest.raises(InputError, match="did not write"):
        build(output=".")
    assert Path("README.md").read_text() == "Mine"


def test_the_real_cohort_is_kept_whole(cohort):
    assert cohort.num_rows == {"train": 4129, "validation": 569, "test": 1183}
    assert sum(sum(rows["complete_history"]) for rows in cohort.values()) == 349
