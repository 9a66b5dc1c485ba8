"""What the Word and the PDF reader both yield."""

from dataclasses import dataclass

# Word's Symbol font, as it appears in .docx files and in the text of their PDFs.
SYMBOLS = str.maketrans(
    {
        0xF000 + code: meant
        for code, meant in zip(b"\xb3\xa3\xb1\xb4\xb0\xb7mabg<>=+- ", "≥≤±×°•µαβγ<>=+- ", strict=True)
    }
)
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(slots=True)
class Paragraph:
    """A paragraph of a document.

    Attributes:
        text: Its words, after any label that was typed and not automatic.
        indent: In characters, from the leftmost that there can be.
        level: Its level in the document's outline, from 1, if it is marked as a heading.
        listed: Whether it has an automatic number or bullet.
        bold: Whether all of it is bold.
        page: Its page, from 1, in a format that has pages.
        opens_row: Whether it begins a table's row.
        number: Its place in an automatically numbered list, from 1, or else 0.
        size: The size of its type in points, or 0 if that is not known.
    """

    text: str
    indent: int = 0
    level: int | None = None
    listed: bool = False
    bold: bool = False
    page: int | None = None
    opens_row: bool = False
    number: int = 0
    size: float = 0
