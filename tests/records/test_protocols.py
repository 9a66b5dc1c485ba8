import json
import zipfile
from pathlib import Path

import pytest
from docx import Document
from fpdf import FPDF

from amendpp import InputError, parse_criteria
from amendpp.records.drafts import read_one_draft
from tests.records.protocols import EXPECTED, FILLER, pdf_protocol, raw, sketched, word_protocol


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


IN, EX = ["## 5.1 Inclusion criteria", "1. Adults", "2. Asthma"], ["## 5.2 Exclusion criteria", "1. Gout", "2. Acne"]
MAIN = ["# 5 Population", *IN, *EX, "## 5.3 Contraception", FILLER]
REPEATED = ["## Inclusion criteria", FILLER, "## Exclusion criteria", FILLER]
LAYOUTS = {
    "amendments": ["5.1 Inclusion criteria|" + FILLER, "5.2 Exclusion criteria|" + FILLER, "Reason|Safety", *MAIN],
    "checklist": [*MAIN, "# Appendix B: Checklist", *REPEATED],
    "introduction": ["# 5 Eligibility", FILLER, *IN, *EX],
    "eligibility for inclusion": ["## 5.1 Eligibility criteria", "5.1.1 Adults", "5.1.2 Asthma", *EX],
    "categories": [*IN, EX[0], "* Medical conditions", "1. Gout", "* Medications", "2. Acne"],
    "labels": [IN[0], "I1. Adults", "I2. Asthma", EX[0], "EXC01 Gout", "EXC02 Acne"],
    "no numbers": ["# Inclusion criteria", *IN[1:], "# Exclusion criteria", *EX[1:], "# Data collected", "- Weight"],
    "clashing numbers": ["# 1. Inclusion criteria", *IN[1:], "# 2. Exclusion criteria", *EX[1:], "# 3. Visits", FILLER],
    "far apart": ["# Inclusion criteria", *IN[1:], "# Recruitment", *[FILLER] * 5, "# Exclusion criteria", *EX[1:]],
}


@pytest.mark.parametrize("form", ["styled", "bold", "numbered", "pdf"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_criteria_and_nothing_else_are_read(layout, form):
    criteria, _ = read(sketched(LAYOUTS[layout], form))
    assert [f"{section[:2]} {text}" for text, section, _ in criteria] == [
        "in Adults",
        "in Asthma",
        "ex Gout",
        "ex Acne",
    ]


@pytest.mark.parametrize("form", ["styled", "bold", "pdf"])
def test_groups_are_named_from_above_or_below_the_titles(form):
    above = ["# 5 Children", *IN, *EX, "# 6 Carers", "## 6.1 Inclusion criteria", "- Kin"]
    above += ["## 6.2 Exclusion criteria", "- Paid"]
    below = [IN[0], "* Part A", "1. Adults", "* Part B", "1. Children"]
    for lines, names in ((above, ["Children"] * 4 + ["Carers"] * 2), (below, ["Part A", "Part B"])):
        criteria = parse_criteria(read_one_draft(sketched(lines, form)).eligibility_criteria)
        assert [own.heading.split(" (")[1][:-1] for own in criteria] == names


def test_words_like_a_title_within_a_list_do_not_end_it():
    wrapped = "3. Has " + "a very " * 13 + "exclusion criteria."
    criteria, _ = read(sketched([*IN, wrapped, "4. Donor inclusion criteria", "5. Consent", *EX], "pdf"))
    assert [text for text, section, _ in criteria if section == "inclusion"][2::2] == [wrapped[3:], "Consent"]


def test_criteria_in_a_pdf_table_end_with_their_row():
    rows = ["Inclusion criteria|Adults\nAsthma", "Exclusion criteria|Gout\nAcne", "Sponsor|Acme"]
    assert [own[0] for own in read(sketched(rows, "pdf"))[0]] == ["Adults", "Asthma", "Gout", "Acne"]


def test_pdf_watermarks_drawn_bullets_superscripts_and_section_headers():
    pdf = FPDF()
    for page, text in enumerate(("Platelets over 10", "asthma", "gout"), start=1):
        pdf.add_page()
        pdf.set_font("Helvetica", size=11)
        pdf.text(20, 15, "Protocol ZX-100")
        if page == 1:
            pdf.text(20, 50, "Inclusion criteria")
        with pdf.rotation(45, 60, 200):
            pdf.text(60, 200, "DRAFT")
        pdf.text(120, 15, f"Section {'ABC'[page - 1]}")
        pdf.ellipse(24, 58, 1.2, 1.2, "F")
        pdf.text(30, 60, text)
        if page == 1:
            pdf.text(30 + pdf.get_string_width(text), 58.5, "9")
    pdf.output("marks.pdf")
    assert [own[0] for own in read("marks.pdf")[0]] == ["Platelets over 10⁹", "asthma", "gout"]


def test_template_instructions_and_struck_text_are_left_out():
    document = Document()
    document.styles["Quote"].font.hidden = True
    document.add_heading("Inclusion criteria")
    document.add_paragraph("List each criterion here", "Quote")
    age = document.add_paragraph("Adults")
    age.add_run(" under 65").font.strike = True
    prompt = "<w:sdtContent><w:r><w:t>Click here</w:t></w:r></w:sdtContent>"
    raw(age._p, f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{prompt}</w:sdt>")
    assert saved(document)[0] == [("Adults", "inclusion", 0)]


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
