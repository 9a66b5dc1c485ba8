import json
import zipfile
from pathlib import Path

import pytest
from docx import Document
from fpdf import FPDF

from amendpp import InputError, parse_criteria
from amendpp.records.drafts import read_one_draft
from tests.records.protocols import EXPECTED, FILLER, pdf_protocol, raw, word_protocol


def read(path):
    draft = read_one_draft(path)
    return [(own.text, own.section, own.depth) for own in parse_criteria(draft.eligibility_criteria)], draft.source


def saved(document):
    document.save("protocol.docx")
    return read("protocol.docx")


@pytest.mark.parametrize("styled", [True, False])
def test_word_section_is_found_past_the_contents_and_the_synopsis(styled):
    assert saved(word_protocol(300, styled)) == (EXPECTED, '"5.1 Inclusion Criteria", "5.2 Exclusion Criteria"')


@pytest.mark.parametrize("labels", [True, False])
def test_pdf_section_is_found_without_running_headers(labels):
    assert read(pdf_protocol("protocol.pdf", labels=labels)) == (
        EXPECTED,
        '"5.1 Inclusion Criteria", "5.2 Exclusion Criteria", on pages 33-34',
    )


def test_tracked_changes_are_read_as_accepted_and_symbols_as_seen():
    document = Document()
    document.add_heading("Inclusion criteria")
    age = document.add_paragraph("Age ", "List Number")
    raw(age._p, '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>')
    raw(age._p, "<w:del><w:r><w:delText>21</w:delText></w:r></w:del>")
    raw(age._p, "<w:ins><w:r><w:t>18</w:t></w:r></w:ins>")
    age.add_run(" check this").font.hidden = True
    raw(document.add_paragraph("", "List Number")._p, "<w:moveFrom><w:r><w:t>Moved away</w:t></w:r></w:moveFrom>")
    raw(document.add_paragraph("Platelets ", "List Number")._p.pPr, "<w:rPr><w:del/></w:rPr>")
    count = document.add_paragraph("", "List Number")
    count.add_run(">").underline = True
    count.add_run(" 100 x 10")
    count.add_run("9").font.superscript = True
    document.add_heading("Exclusion criteria")
    table = document.add_table(0, 2)
    for cells in (("No.", "Criterion"), ("E1", "Pregnancy"), ("E2", "Struck out"), ("E3", "Active infection")):
        for cell, text in zip(table.add_row().cells, cells, strict=True):
            cell.text = text
    raw(table.rows[2]._tr, "<w:trPr><w:del/></w:trPr>")
    texts = [text for text, *_ in saved(document)[0]]
    assert texts == ["Age ≥18", "Platelets ≥ 100 x 10⁹", "Pregnancy", "Active infection"]


@pytest.mark.parametrize("between", [0, 20])
def test_every_cohort_is_read(between):
    document = Document()
    for cohort, age in (("Cohort A", "Adults"), ("Cohort B", "Children")):
        document.add_heading(cohort, 1)
        for title, text in (("Inclusion criteria", age), ("Exclusion criteria", f"Asthma in {age}")):
            document.add_heading(title, 2)
            document.add_paragraph(text, "List Bullet")
        document.add_heading("Dosing", 2)
        for _ in range(between):
            document.add_paragraph(FILLER)
    document.save("protocol.docx")
    criteria = parse_criteria(read_one_draft("protocol.docx").eligibility_criteria)
    assert [(own.heading, own.text) for own in criteria] == [
        ("Inclusion criteria (Cohort A)", "Adults"),
        ("Exclusion criteria (Cohort A)", "Asthma in Adults"),
        ("Inclusion criteria (Cohort B)", "Children"),
        ("Exclusion criteria (Cohort B)", "Asthma in Children"),
    ]


def test_criteria_in_a_synopsis_table_end_with_their_row():
    document = Document()
    table = document.add_table(0, 2)
    for cells in (("Inclusion criteria", "Adults\nAsthma"), ("Exclusion criteria", "Pregnancy"), ("Sponsor", FILLER)):
        for cell, text in zip(table.add_row().cells, cells, strict=True):
            cell.text = text
    assert saved(document)[0] == [("Adults", "inclusion", 0), ("Asthma", "inclusion", 0), ("Pregnancy", "exclusion", 0)]


def test_criteria_in_two_columns_keep_their_sections():
    document = Document()
    table = document.add_table(0, 2)
    for cells in (("Inclusion criteria", "Exclusion criteria"), ("Adults", "Pregnancy"), ("Asthma", ""), ("", "Gout")):
        for cell, text in zip(table.add_row().cells, cells, strict=True):
            cell.text = text
    assert [own[:2] for own in saved(document)[0]] == [
        ("Adults", "inclusion"),
        ("Asthma", "inclusion"),
        ("Pregnancy", "exclusion"),
        ("Gout", "exclusion"),
    ]


def test_what_cannot_be_read_says_why():
    scan = FPDF()
    scan.add_page()
    scan.rect(10, 10, 100, 100)
    scan.output("scan.pdf")
    document = Document()
    document.add_paragraph("5.1 Inclusion Criteria\t31")
    document.add_paragraph(FILLER)
    document.save("letter.docx")
    Path("broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    Path("locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(99))
    with zipfile.ZipFile("other.docx", "w") as archive:
        archive.writestr("a.txt", "text")
    with zipfile.ZipFile("bomb.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2**25))
    causes = {
        "scan.pdf": "if it is a scan",
        "letter.docx": "no eligibility section",
        "broken.pdf": "damaged PDF",
        "locked.docx": "password",
        "other.docx": "not a readable Word document",
        "bomb.docx": "unpacks to more",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_one_draft(name)


def test_predict_and_diff_take_protocols_and_say_what_they_used(run):
    word_protocol().save("old.docx")
    pdf_protocol("new.pdf", 12)
    assert "on pages 4-5" in run("predict", "new.pdf")[1]
    word, pdf = map(json.loads, run("predict", "old.docx", "new.pdf", "--format=jsonl")[1].splitlines())
    assert word["risk"] == pytest.approx(pdf["risk"])
    status, out, err = run("diff", "old.docx", "new.pdf")
    assert (status, out.split(" (")[0]) == (0, "The same criteria")
    assert 'old.docx: read "5.1 Inclusion Criteria"' in err
