"""List markers: bullets, and numbering such as "1)", "a.", "(iv)" and "3.1.2"."""

import re
from functools import cached_property

from amendpp.criteria.text import FILLER

GLYPHS = "•◦▪▫■□●○◆◇►▶➢➤✓✔❖‣⁃\uf0a7\uf0b7\uf0d8\uf076\uf0fc"
"""Bullets that are nothing else wherever they stand. The last five are what Word's symbol fonts paste as."""

ROMAN = [
    tens + units for tens in ("", "x", "xx") for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]

_MARKER = re.compile(
    rf"""(?:
        (?P<bullet>[{GLYPHS}·∙] | \\?[-–—*+](?=\s|\Z) | \\?[-–](?=[^\W\d]{{2}}|[AI]\s) | o(?=\t|\s\s|\s[A-Z]))
      | (?P<dotted>\d{{1,2}}(?:\.\d{{1,2}}){{1,5}}) (?:\\?[.)])? (?=\s)
      | (?P<open>\(|\\?\[)? (?P<label>\d{{1,3}}|[A-Za-z]|[ivx]{{2,6}}|[IVX]{{2,6}})
        (?P<close>\\?\.?\\?[)\]] | \\?\.(?=\s|\Z|[^\W\d]{{2}}) | \s?[-–:](?=\s+[^\W\d]) | (?=\t|\s+[A-Z][a-z]))
    )[\s{FILLER}]*""",
    re.VERBOSE,
)


class Markers:
    """Finds the markers of one text.

    "E. coli" and "1.5 x ULN" open like list items. Such a label counts only if the text also has a neighbour for it
    ("D." or "1.4") at the start of a line.
    """

    def __init__(self, view: str, line_starts: list[int]) -> None:
        self._view = view
        self._line_starts = line_starts

    def strip(self, start: int, end: int) -> tuple[str, int]:
        """The style of the markers at `start` ("" for none, "-", "1.", "-a)"...) and where they end."""
        style, view = "", self._view
        while len(style) < 8 and (not view[start : start + 2].isalpha() or view[start] in "ivxIVX"):
            if not (match := _MARKER.match(view, start, end)) or not (found := self._style(match)):
                break
            style, start = style + found, match.end()
        return style, start

    def _style(self, match: re.Match[str]) -> str:
        if bullet := match["bullet"]:
            return bullet[-1] if bullet[-1] != "+" or self._plus_is_bullet else ""
        label, shape = _label_and_shape(match)
        if label.isdigit() and shape[-1:] in (".", ")"):
            return "1" + shape
        if label.isalpha() and not shape:  # "A History of...", "B Cell lymphoma"
            return ""
        for kind, others in _neighbours(label):
            if any((other, shape) in self._labels for other in others):
                return kind + shape
        if label in ("a", "i") and shape[-1:] in (".", ")"):
            return label + shape
        return "1." * label.count(".") + "1" if label.count(".") > 1 else ""

    @cached_property
    def _plus_is_bullet(self) -> bool:
        """A lone "+" is a sign, as in "+ pregnancy test"."""
        return sum(self._view.startswith(("+ ", "\\+ "), start) for start in self._line_starts) > 1

    @cached_property
    def _labels(self) -> set[tuple[str, str]]:
        labels = set()
        for start in self._line_starts:
            match = _MARKER.match(self._view, start)
            if match and match["bullet"]:  # a typed label may follow the registry's own bullet
                match = _MARKER.match(self._view, match.end())
            if match and not match["bullet"]:
                labels.add(_label_and_shape(match))
        return labels


def _label_and_shape(match: re.Match[str]) -> tuple[str, str]:
    if match["dotted"]:
        return match["dotted"], ""
    return match["label"], ((match["open"] or "") + match["close"]).replace("\\", "").strip()


def _neighbours(label: str) -> list[tuple[str, list[str]]]:
    """Each kind of numbering that `label` could belong to, with the labels that would stand next to it there."""
    if label[0].isdigit():
        stem, dot, last = label.rpartition(".")
        return [
            ("1." * label.count(".") + "1", [f"{stem}{dot}{int(last) + step}" for step in (-1, 1)] + [f"{label}.1"])
        ]
    case = str.upper if label.isupper() else str.lower
    kinds = []
    if label.lower() in ROMAN:
        index = ROMAN.index(label.lower())
        kinds.append((case("i"), [case(other) for other in ROMAN[index - 1 : index + 2 : 2]]))
    if len(label) == 1:
        kinds.append((case("a"), [chr(ord(label) - 1), chr(ord(label) + 1)]))
    return kinds
