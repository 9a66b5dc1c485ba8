import datetime
import json
import zipfile
from pathlib import Path

import pytest

from amendpp.records import read_drafts, read_versions
from amendpp.registry import Store, import_files
from tests.registry.fake_registry import study
from tests.support import DRAFT

A = "NCT99900001"
XML = f"""<clinical_study><required_header><download_date>ClinicalTrials.gov processed this data on June 04, 2014
</download_date></required_header><id_info><nct_id>{A}</nct_id></id_info><phase>Phase 2/Phase 3</phase>
<overall_status>Not yet recruiting</overall_status><eligibility><criteria><textblock>{DRAFT}</textblock></criteria>
<gender>Both</gender><maximum_age>N/A</maximum_age></eligibility></clinical_study>"""
AACT = {
    "eligibilities.txt": f"id|nct_id|gender|criteria\n7|{A}|All|{DRAFT.replace(chr(10), '~')}\n",
    "studies.txt": f"nct_id|phase|overall_status|source|source_class\n{A}|PHASE2|RECRUITING|A college|OTHER\n",
    "conditions.txt": f"id|nct_id|name\n1|{A}|Asthma\n2|{A}|Gout\n",
    "interventions.txt": f"id|nct_id|intervention_type|name\n1|{A}|DRUG|Velotinib\n",
    "outcomes.txt": "id|nct_id|title\n",
}


def zipped(name, members):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, text in members.items():
            archive.writestr(member, text)
    return Path(name)


def test_snapshots_in_any_format_join_into_one_history():
    later = study(A, {"date": "2025-03-01", "criteria": DRAFT.replace("65", "75")}, history=False)
    files = [
        zipped(
            "bulk.zip",
            {"01/a.json": json.dumps(later, indent=1), "last.json": '{"studies": []}', "__MACOSX/._a.json": "x"},
        ),
        zipped("xml.zip", {"a.xml": XML, "Contents.txt": "1 study"}),
        zipped("20200601_pipe-delimited-export.zip", AACT),
    ]
    assert import_files(files) == (3, 3, 1)
    with Store() as store:
        history = store.history(A)
    old, aact, _ = history.versions
    assert [str(version.date) for version in history.versions] == ["2014-06-04", "2020-06-01", "2025-03-01"]
    assert (old.phases, old.overall_status, old.sex, old.maximum_age) == (
        ("PHASE2", "PHASE3"),
        "NOT_YET_RECRUITING",
        "ALL",
        None,
    )
    assert (aact.conditions, aact.interventions, aact.intervention_types, aact.sponsor_class) == (
        ("Asthma", "Gout"),
        ("Velotinib",),
        ("DRUG",),
        "OTHER",
    )
    assert [version.date.year for version in history.distinct] == [2014, 2025]
    assert [draft["nct_id"] for file in files for draft in read_drafts(file)] == [A] * 3


def test_loose_aact_tables_need_a_date(run):
    for name, text in AACT.items():
        Path(name).write_text(text)
    assert "--date" in run("import", "eligibilities.txt")[2]
    (version,) = read_versions("conditions.txt", "eligibilities.txt", date=datetime.date(2020, 1, 1))
    assert version.conditions == ("Asthma", "Gout")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cut.zip", "truncated zip"),
        ("bomb.zip", "times its size"),
        ("empty.zip", "no records"),
        ("broken.zip", "broken.zip/b.xml: broken XML"),
        ("entities.xml", "declares entities"),
        ("other.xml", "its root is <other>"),
        ("deep.csv", "50 levels"),
        ("notes.txt", "not a table of trials"),
        ("website.csv", "no eligibility_criteria column"),
    ],
)
def test_a_bad_file_gets_one_line_and_leaves_the_store_whole(run, demo_store, name, cause):
    Path("cut.zip").write_bytes(zipped("whole.zip", {"a.xml": XML}).read_bytes()[:-30])
    zipped("bomb.zip", {"a.xml": " " * 2**25 if name == "bomb.zip" else ""})
    zipped("empty.zip", {})
    zipped("broken.zip", {"a.xml": XML.replace(A, "NCT99911111"), "b.xml": XML[:99]})
    Path("entities.xml").write_text('<!DOCTYPE x [<!ENTITY a "aaaa">]><clinical_study>&a;</clinical_study>')
    Path("deep.csv").write_text("id,date,criteria\nA,2020-01-01," + "<ul><li>Adults" * 99)
    Path("other.xml").write_text("<other/>")
    Path("notes.txt").write_text("Some notes")
    Path("website.csv").write_text("NCT Number,Study Title\nNCT99911111,A title\n")
    status, _, err = run("import", name)
    assert (status, err.count("\n")) == (1, 1)
    assert cause in err
    with Store() as store:
        assert len(store) == 36


def test_real_files_of_every_format(real_data):
    folder = real_data / "formats"
    for pattern in ("v2_*", "legacy_*", "classic_version_*", "cthist_*", "int_version*", "int_study*"):
        for path in folder.glob(pattern):
            assert any(version.has_criteria for version in read_versions(path)), path.name
            drafts = list(read_drafts(path))
            assert len({draft["nct_id"] for draft in drafts}) == len(drafts), path.name
    first, *later = read_versions(folder / "classic_version_NCT01031667.html")
    assert (first.registry_version, str(first.date), first.phases, first.enrollment) == (
        0,
        "2009-12-11",
        ("PHASE4",),
        118,
    )
    assert (first.intervention_types, first.minimum_age, len(later)) == (("DRUG",), "20 Years", 6)
    import_files([folder / "cthist_1x_export.csv"])
    with Store() as store:
        assert all(history.complete for history in store.histories())
        assert store.history("NCT02110043").versions[1].maximum_age == "90 Years"
