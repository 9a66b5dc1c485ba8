"""Run-on lists: find the items of a list whose line breaks were lost."""

import re
from collections.abc import Iterator

from amendpp.criteria.layout import Block, trim
from amendpp.criteria.markers import GLYPHS, ROMAN

GLYPH = re.compile(f"[{GLYPHS}]")
_CANDIDATE = re.compile(
    rf"""(?<!\S)(?:(?P<bullet>[{GLYPHS}]|\\?[-*–·](?=\s|\Z))
      | (?P<open>\()?(?P<label>\d{{1,2}}(?:\.\d{{1,2}})*|[a-zA-Z]|[ivx]{{2,5}})
        (?P<close>\\?[.)]|(?<=\.\d)|(?<=\.\d\d))(?=\s))""",
    re.VERBOSE,
)
_RANGE = re.compile(r"(?<=[\d%] )[-–*] \d")
_OPEN_RUNS = 10
# After these a number may end a sentence instead of opening an item: "diabetes type 2. Asthma".
_TAKES_NUMBER = re.compile(r"(?i:\b(?:type|grade|stage|class|day|visit|week|phase|than|of|or|to|least)|[<>=≤≥]) \Z")


def split_at_glyphs(view: str, block: Block) -> list[Block]:
    """Cut a block at each "•" inside it. The items are nested under whatever came before the first."""
    cuts = [(glyph.start(), glyph.end(), glyph[0]) for glyph in GLYPH.finditer(view, block.start, block.end)]
    # Between digits or letters it is a product or a unit: "mL•kg".
    return _cut(
        view, block, [cut for cut in cuts if not (view[cut[0] - 1].isalnum() and view[cut[1] : cut[1] + 1].strip())]
    )


def split_flattened(view: str, block: Block) -> list[Block]:
    """Cut a block at each bullet and each label that continues a numbering."""
    candidates = list(_CANDIDATE.finditer(view, block.start, block.end))
    cuts = sorted([*_bullets(view, block, candidates), *_numbering(view, block, candidates)])
    return _cut(view, block, cuts)


def _bullets(view: str, block: Block, candidates: list[re.Match[str]]) -> Iterator[tuple[int, int, str]]:
    """A dash or star is a bullet once one has opened the block or followed a colon, unless it joins two numbers."""
    opened = set(GLYPHS)
    for match in candidates:
        if bullet := (match["bullet"] or "")[-1:]:
            if _opens_list(view, block, match):
                opened.add(bullet)
            if bullet in opened and not _RANGE.match(view, match.start()):
                yield match.start(), match.end(), bullet


def _numbering(view: str, block: Block, candidates: list[re.Match[str]]) -> Iterator[tuple[int, int, str]]:
    """Labels that count up from where a list opens.

    "(a)" and "1)" also enumerate within a sentence, so they make a list only if they open the block.
    """
    runs: dict[str, list[list[re.Match[str]]]] = {}
    for match in candidates:
        if match["bullet"]:
            continue
        first = match.start() == block.start
        for kind, previous in _readings(match["label"]):
            style = kind + (match["open"] or "") + match["close"][-1:]
            if _extend_run(view, runs.get(style, []), match, previous):
                break
            if (first and (previous is None or kind[0] == "1")) or (
                previous is None and (style in runs or style.startswith("1."))
            ):
                runs.setdefault(style, []).append([match])
                break
    for style, found in runs.items():
        for run in found:
            if len(run) > 1 and _ends_sentence(view, run[-1]) and run[-1].end() == block.end:
                run.pop()
            opens = _opens_list(view, block, run[0]) or not _ends_sentence(view, run[0])
            if (len(run) > 1 and opens) or (run[0].start() == block.start and run[0]["close"]):
                yield from ((match.start(), match.end(), style) for match in run)


def _extend_run(view: str, runs: list[list[re.Match[str]]], match: re.Match[str], previous: str | None) -> bool:
    for run in runs[: -_OPEN_RUNS - 1 : -1]:
        if run[-1]["label"] == previous and not (len(run) == 1 and _ends_sentence(view, run[0])):
            run.append(match)
            return True
    for run in runs[: -_OPEN_RUNS - 1 : -1]:
        if run[-1]["label"] == match["label"] and _ends_sentence(view, run[-1]) and not _ends_sentence(view, match):
            run[-1] = match
            return True
    return False


def _ends_sentence(view: str, match: re.Match[str]) -> bool:
    return _TAKES_NUMBER.search(view, max(0, match.start() - 8), match.start()) is not None


def _readings(label: str) -> Iterator[tuple[str, str | None]]:
    """Each kind of numbering that `label` could belong to, with the label before it there (None for the first)."""
    if label[0].isdigit():
        stem, dot, last = label.rpartition(".")
        yield "1." * label.count(".") + "1", f"{stem}{dot}{int(last) - 1}" if int(last) > 1 else None
        return
    if len(label) == 1:
        yield "A" if label.isupper() else "a", None if label in "aA" else chr(ord(label) - 1)
    if label in ROMAN:
        yield "i", ROMAN[ROMAN.index(label) - 1] or None


def _opens_list(view: str, block: Block, match: re.Match[str]) -> bool:
    return match.start() == block.start or view[max(0, match.start() - 4) : match.start()].rstrip().endswith(":")


def _cut(view: str, block: Block, cuts: list[tuple[int, int, str]]) -> list[Block]:
    pieces = []
    start, style = block.start, block.style
    for marker_start, marker_end, next_style in [*cuts, (block.end, block.end, "")]:
        pieces.append(Block(*trim(view, start, marker_start), block.indent, style=style))
        start, style = marker_end, next_style
    return [piece for piece in pieces if piece.start < piece.end]
