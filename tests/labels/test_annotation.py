import csv
from pathlib import Path

import openpyxl
import pytest
from datasets import load_dataset

from amendpp import InputError
from amendpp.dataset import build
from amendpp.labels.agreement import agreement
from amendpp.labels.annotation import export_sheet, import_sheets
from amendpp.registry import import_files
from tests.support import DEMO, write_table

SPLITS = DEMO / "labels.csv"
EDITED_IN_TEST = ["NCT99900031", "NCT99900033", "NCT99900035"]


def fill(name, votes):
    book = openpyxl.load_workbook("sheet.xlsx")
    for row, vote in zip(book.active.iter_rows(min_row=2), votes, strict=True):
        row[1].value = vote
    book.save(name)
    return name


def test_the_round_trip(demo_store, run):
    def test_labels():
        build(splits=SPLITS)
        rows = load_dataset("amendpp", "amend", split="test")
        return [(row["label"], row["label_source"]) for row in rows if row["nct_id"] in EDITED_IN_TEST]

    assert test_labels() == [(1, "local"), (1, "local"), (0, "local")]
    assert run("annotate", "export", "--output", "sheet.xlsx")[0] == 0
    _, out, _ = run("annotate", "import", fill("first.xlsx", [1, 0, "yes"]), fill("second.xlsx", [1, 1, 1]))
    assert out == "NCT99900033  first.xlsx: 0  second.xlsx: 1\n"
    assert test_labels() == [(1, "annotators"), (1, "local"), (1, "annotators")]
    assert run("annotate", "import", "--consensus", fill("agreed.xlsx", [None, 0, None]))[1] == ""
    assert test_labels() == [(1, "annotators"), (0, "annotators"), (1, "annotators")]
    table = [line.split() for line in run("agreement", "--split", "test")[1].splitlines()]
    assert table[1:] == [["any", "change", "8", "1", "0", "87.50%", "96.21%"], ["local", "8", "2", "0", "75.00%", "-"]]


def test_agreement_with_a_reference_table(demo_store):
    rows = agreement(SPLITS)
    assert (rows["any change"].trials, rows["any change"].mismatches) == (36, 5)
    with pytest.raises(InputError, match="no stored trial has a reference label"):
        agreement()


def test_sheets_hold_no_formulas_and_stale_ones_are_refused():
    def add(date, text):
        import_files([write_table("trial.csv", [["id", "date", "criteria"], ["A", date, text]])])

    add("2020-01-01", "=1+1 adults")
    add("2021-01-01", "=1+1 children")
    assert export_sheet("sheet.csv") == export_sheet("sheet.xlsx") == 1
    assert (
        next(csv.DictReader(Path("sheet.csv").read_text("utf-8-sig").splitlines()))["first_version"] == "'=1+1 adults"
    )
    assert openpyxl.load_workbook("sheet.xlsx").active["D2"].data_type == "s"
    with pytest.raises(InputError, match="exists"):
        export_sheet("sheet.csv")
    with pytest.raises(InputError, match="row 2: 'maybe'"):
        import_sheets([fill("filled.xlsx", ["maybe"])])
    add("2022-01-01", "Infants")
    with pytest.raises(InputError, match="have changed since"):
        import_sheets([fill("filled.xlsx", [1])])
