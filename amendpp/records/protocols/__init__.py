"""Whole protocols in Word and PDF, and the eligibility criteria in them."""

from amendpp.errors import InputError
from amendpp.records.protocols.section import Section, find_section
from amendpp.records.sources import Source

SUFFIXES = (".docx", ".pdf")


def read_protocol(source: Source) -> Section:
    """The criteria of a .docx or .pdf file as a list in plain text, and where they were found."""
    if source.suffix == ".pdf":
        from amendpp.records.protocols.pdf import read_paragraphs
    else:
        from amendpp.records.protocols.word import read_paragraphs

    paragraphs = read_paragraphs(source)
    if not paragraphs:
        raise InputError(f"{source.name}: has no text; if it is a scan, run OCR on it or paste the criteria as text")
    if not (section := find_section(paragraphs)):
        raise InputError(
            f"{source.name}: has no eligibility section; put the criteria under the headings"
            " 'Inclusion criteria' and 'Exclusion criteria'"
        )
    return section
