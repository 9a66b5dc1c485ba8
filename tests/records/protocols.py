"""A fictional protocol as Word and PDF files."""

from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF

INCLUSION = [
    "Age 18 to 75 years",
    "Histologically confirmed cancer of the lung that has progressed after at least one line of treatment with"
    " Platinum-based chemotherapy, and for which no standard treatment remains in the opinion of the investigator",
    "Adequate organ function:",
]
NESTED = ["Platelets >= 100,000/uL", "Creatinine <= 1.5 x ULN"]
EXCLUSION = [f"Treatment with {name} within 28 days" for name in ("insulin", "heparin", "lithium", "digoxin", "iron")]
EXCLUSION += ["Pregnancy", "Known allergy to the study drug."]
EXPECTED = [
    *((text, "inclusion", 0) for text in INCLUSION),
    *((text, "inclusion", 1) for text in NESTED),
    *((text, "exclusion", 0) for text in EXCLUSION),
]
FILLER = "The investigator keeps the records of each visit, and checks them against the inclusion criteria. " * 12


def raw(parent, xml):
    parent.append(parse_xml(xml.replace(">", f" {nsdecls('w')}>", 1)))


def word_protocol(chapters=3, styled=True):
    document = Document()

    def heading(text, level):
        if styled:
            document.add_heading(text, level)
        else:
            document.add_paragraph().add_run(text).bold = True

    for entry in ("5.1 Inclusion Criteria\t31", "5.2 Exclusion Criteria\t32", "6 Study Intervention\t33"):
        document.add_paragraph(entry)
    heading("1 Synopsis", 1)
    table = document.add_table(0, 2)
    for name, text in (("Inclusion criteria", "Adults"), ("Exclusion criteria", "See 5.2"), ("Sponsor", FILLER)):
        for cell, words in zip(table.add_row().cells, (name, text), strict=True):
            cell.text = words
    heading("4 Study Design", 1)
    for _ in range(chapters):
        document.add_paragraph(FILLER)
    heading("5 Study Population", 1)
    heading("5.1 Inclusion Criteria", 2)
    for text in INCLUSION:
        document.add_paragraph(text, "List Number")
    for text in NESTED:
        document.add_paragraph(text, "List Bullet 2")
    heading("5.2 Exclusion Criteria", 2)
    for text in EXCLUSION:
        document.add_paragraph(text, "List Number")
    heading("6. Dosing", 1)
    document.add_paragraph(FILLER)
    return document


def sketched(lines, form):
    """A file from lines. "# " opens a heading, "## " one below it, "* " bold text, and "|" parts the cells of a row.

    `form` is "styled", "bold" or "numbered" for the headings of a Word file, or "pdf".
    """
    if form == "pdf":
        return _sketched_pdf(lines)
    document = Document()
    for line in lines:
        mark, _, text = line.partition(" ")
        if "|" in line:
            for cell, words in zip(document.add_table(1, 2).rows[0].cells, line.split("|"), strict=True):
                cell.text = words
        elif mark.strip("#*"):
            document.add_paragraph(line)
        elif mark == "*" or form == "bold":
            document.add_paragraph().add_run(text, "Strong")
        elif form == "styled":
            document.add_heading(text, len(mark))
        else:
            numbering = f'<w:numPr><w:ilvl w:val="{len(mark) - 1}"/><w:numId w:val="77"/></w:numPr>'
            raw(document.add_paragraph(text.lstrip("0123456789. "))._p.get_or_add_pPr(), numbering)
    document.save("sketch.docx")
    return "sketch.docx"


def _sketched_pdf(lines):
    pdf = _Protocol()
    pdf.set_font("Helvetica", size=9)
    pdf.add_page()
    for line in lines:
        pdf.set_font("Helvetica", "B" * (line[0] in "#*"), 11)
        title, _, text = line.lstrip("#* ").rpartition("|")
        if title:
            pdf.text(21, pdf.y + 3.7, title)
        pdf.paragraph(text, indent=60 * bool(title))
    pdf.output("sketch.pdf")
    return "sketch.pdf"


class _Protocol(FPDF):
    def header(self):
        self.set_font("Helvetica", size=9)
        self.set_y(4)
        self.cell(0, 12, "Protocol ZX-100, version 2.0, Confidential", new_x="LMARGIN", new_y="NEXT")
        self.set_y(22)

    def footer(self):
        self.set_xy(10, -15)
        self.cell(0, 10, f"Page {self.page_no()} of {{nb}}")

    def paragraph(self, text, label="", indent=0):
        self.set_x(20 + indent)
        if label:
            self.cell(8, 5, label)
        self.multi_cell(0, 5, text, new_x="LMARGIN", new_y="NEXT", align="L")
        self.ln(1)


def pdf_protocol(path, pages=100, labels=True):
    """The criteria begin near the foot of page `pages // 3`, so that one of them runs on to the next."""
    pdf = _Protocol()
    pdf.set_font("Helvetica", size=11)
    pdf.add_page()
    for entry in ("5.1 Inclusion Criteria ........ 31", "5.2 Exclusion Criteria 32", "5.3 Lifestyle Considerations 33"):
        pdf.paragraph(entry)
    for line in (
        "Synopsis",
        "Key inclusion criteria:",
        "Adults",
        "Key exclusion criteria:",
        "Pregnancy",
        "Study design:",
    ):
        pdf.paragraph(line)
    for page in range(2, pages + 1):
        pdf.add_page()
        pdf.paragraph(f"{'ABCDEFG'[page % 7] * (page // 7 + 1)}. {FILLER}")
        if page == pages // 3:
            pdf.set_y(258)
            pdf.paragraph("5.1 Inclusion Criteria")
            for number, text in enumerate(INCLUSION, start=1):
                pdf.paragraph(text, f"{number}." * labels, 4)
            for label, text in zip("ab", NESTED, strict=True):
                pdf.paragraph(text, f"{label})", 14)
            pdf.paragraph("5.2 Exclusion Criteria")
            for number, text in enumerate(EXCLUSION, start=1):
                pdf.paragraph(text, f"{number}." * labels, 4)
            pdf.paragraph("6. DOSING")
    pdf.output(path)
    return path
