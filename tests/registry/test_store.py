import datetime
from dataclasses import replace

import pytest

from amendpp import InputError
from amendpp.records import Version, read_versions
from amendpp.registry import Store, import_files
from tests.support import DEMO, write_table

VERSION = Version(nct_id="A", date=datetime.date(2020, 1, 1), eligibility_criteria="Adults", phases=("PHASE2",))


def stored():
    with Store() as store:
        return [version for history in store.histories() for version in history.versions]


def test_versions_come_back_whole_and_a_second_import_changes_nothing():
    versions = list(read_versions(DEMO / "histories.csv"))
    assert import_files([DEMO / "histories.csv"]) == (len(versions), len(versions), 36)
    assert import_files([DEMO / "histories.csv"]) == (len(versions), 0, 36)
    assert stored() == versions


def test_a_second_copy_adds_fields_but_overwrites_nothing():
    other_text = replace(VERSION, eligibility_criteria="Children")
    with Store() as store:
        store.add([VERSION, replace(VERSION, phases=("PHASE3",), enrollment=40), other_text])
    assert stored() == [replace(VERSION, enrollment=40), other_text]


def test_one_bad_row_imports_nothing():
    bad = write_table("bad.csv", [["id", "date", "criteria"], ["A", "2020-01-01", "Adults"], ["B", "soon", "Adults"]])
    with pytest.raises(InputError, match=r"bad.csv, row 3: date: 'soon'"):
        import_files([DEMO / "histories.csv", bad])
    assert stored() == []


def test_a_later_format_and_a_foreign_file_are_refused(home):
    with Store() as store:
        store.db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format version 99"):
        Store()
    (home / "other").write_text("not a database at all")
    with pytest.raises(InputError, match="not a database"):
        Store(home / "other")


def test_a_snapshot_served_before_a_new_version_was_posted_does_not_undo_it():
    first = replace(VERSION, registry_version=0)
    second = replace(VERSION, registry_version=1, date=datetime.date(2021, 3, 1), eligibility_criteria="Children")
    with Store() as store:
        store.add([first, second, replace(VERSION, date=datetime.date(2021, 3, 3), last_update_submitted="2020-01-01")])
    assert stored() == [first, second]


def test_email_addresses_are_not_stored():
    with Store() as store:
        store.add([replace(VERSION, eligibility_criteria="Adults who write to desk@example.org")])
    assert stored()[0].eligibility_criteria == "Adults who write to [email]"
