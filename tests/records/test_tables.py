import json
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from amendpp import InputError
from amendpp.records import read_drafts, read_versions
from amendpp.records.assignments import read_labels
from tests.support import DRAFT, write_table

ROWS = [
    {"nct_id": "NCT99900001", "eligibility_criteria": DRAFT},
    {"nct_id": "B", "eligibility_criteria": "Adults; men"},
]
GRID = [
    ["Eligibility criteria"],
    [],
    ["NCT Number", " Eligibility Criteria", "Notes"],
    [*ROWS[0].values(), "x"],
    ["", "", ""],
    [*ROWS[1].values(), ""],
]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("name", ["table.CSV", "table.txt"])
def test_delimited_text_with_a_title_and_blank_rows(name, separator):
    path = write_table(name, GRID, delimiter=separator)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    assert list(read_drafts(path)) == ROWS


def test_other_formats():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in GRID:
        sheet.append(row)
    book.save("table.xlsx")
    pq.write_table(pa.Table.from_pylist(ROWS), "table.parquet")
    Path("table.json").write_text(json.dumps(ROWS, indent=1))
    Path("table.jsonl").write_text("\n\n".join(map(json.dumps, ROWS)))
    assert list(read_drafts(".")) == ROWS * 4


def test_one_column_keeps_its_commas_and_two_criteria_columns_join():
    Path("one.csv").write_text("criteria\nAdults, men, smokers\n")
    assert list(read_drafts("one.csv")) == [{"nct_id": "one.csv:1", "eligibility_criteria": "Adults, men, smokers"}]
    (draft,) = read_drafts(write_table("two.csv", [["Inclusion", "Exclusion"], ["Adults", "Asthma"]]))
    assert draft["eligibility_criteria"] == "Inclusion Criteria:\nAdults\n\nExclusion Criteria:\nAsthma"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"id,title\n1,x", "no eligibility_criteria column; its columns are 'id, title'"),
        ("a.csv", b"criteria,Criteria\nx,y", "more than one"),
        ("a.csv", b"id,criteria\n", "no rows"),
        ("a.csv", b"", "empty"),
        ("a.csv", b'id,criteria\n1,"open', "broken quote"),
        ("a.csv", b"id,criteria\n1,Adults, men", "3 cells under 2 columns"),
        ("a.txt", "Age ≥ 18".encode("utf-16"), "not UTF-8"),
        ("a.xlsx", b"rubbish", "not a readable spreadsheet"),
        ("a.parquet", b"rubbish", "not a readable Parquet"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_name_the_cause(name, content, cause):
    Path(name).write_bytes(content)
    (error,) = read_drafts(name)
    assert name in str(error)
    assert cause in str(error)


def test_a_broken_row_spares_the_others_and_commas_make_no_table_of_a_draft():
    Path("a.csv").write_text('id,criteria\nA,Adults\nB,"Height" over 5 ft\nC,Children')
    assert [isinstance(draft, dict) for draft in read_drafts("a.csv")] == [True, False, True]
    Path("a.txt").write_text(text := "{Study X}\n- Records of age, sex, phase, status")
    assert list(read_drafts("a.txt")) == [{"nct_id": "a.txt", "eligibility_criteria": text}]


def test_one_clear_date_settles_the_order_of_day_and_month():
    rows = [["id", "date", "criteria"], ["A", "01/02/2020", "Adults"], ["A", "25/02/2020", "Adults"]]
    assert [str(version.date) for version in read_versions(write_table("a.csv", rows))] == ["2020-02-01", "2020-02-25"]
    with pytest.raises(InputError, match=r"a.csv, row 2: .*day or month first"):
        list(read_versions(write_table("a.csv", rows[:2])))


def test_labels_that_disagree_are_refused():
    with pytest.raises(InputError, match="row 3: A is listed twice"):
        read_labels(write_table("labels.csv", [["nct_id", "amended"], ["A", "yes"], ["A", "0"]]))
