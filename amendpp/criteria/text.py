"""Characters: undo the escaping of each layout, and fold variants of one character together."""

import html
import re
import unicodedata
from collections.abc import Iterator
from html.entities import html5

FILLER = "\u200b"
"""Stands in for removed markup, one per character, so that offsets stay true. `clean` drops it."""

_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
# `html.unescape` alone would also rewrite "&para" in "tetra&paraplegia". The registry encodes some entities twice.
_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,8});")
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff\xad]+")
_PIECE = re.compile(rf"[A-Za-z0-9]+|\s+|\\?{_ENTITY.pattern}|{_ESCAPE.pattern}.|.")
_SINGLE_QUOTE = re.compile("[‘’]")
_DOUBLE_QUOTE = re.compile("[“”„]")
_DASH = re.compile("[‐-―−]")
_RAISED = re.compile("(?<=[0-9])(?=[⁰¹²³⁴-⁹])")


def clean(raw: str) -> str:
    """The text as a reader sees it: no escapes or entities, straight quotes and single spaces."""
    if "\\" in raw:
        raw = _ESCAPE.sub("", raw)
    if "&" in raw:
        raw = _ENTITY.sub(_decode_entity, raw)
    if not raw.isascii():
        raw = _DOUBLE_QUOTE.sub('"', _SINGLE_QUOTE.sub("'", _INVISIBLE.sub("", raw)))
    return " ".join(raw.split())


def pieces(raw: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Each word, space, escape or other character of a span: as a reader sees it, and where it begins and ends."""
    for match in _PIECE.finditer(raw, start, end):
        piece = match[0]
        shown = piece if piece.isalnum() else " " if piece.isspace() else clean(f".{piece}.")[1:-1]
        yield shown, *match.span()


def fold(text: str) -> str:
    """Lower-case a cleaned text, and give each character one form: "ﬁ" is "fi", "–" is "-" and "10⁹" is "10^9"."""
    if not text.isascii():
        text = _DASH.sub("-", unicodedata.normalize("NFKC", _RAISED.sub("^", text)))
    return text.lower()


def _decode_entity(match: re.Match[str]) -> str:
    entity = f"&{match[1]};"
    return html.unescape(entity) if entity[1] == "#" or entity[1:] in html5 else match[0]
