"""`compare` beside a bare word-level difflib pass."""

import difflib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from amendpp import compare
from amendpp.labels.labelling import CASCADE_CONFIDENCE
from benchmarks.timing import seconds

_compare = partial(compare, screen=False)  # as `amendpp label` compares stored trials


def run(data: Path, device: str) -> None:
    """The cohort's edited pairs, and then the same pairs joined ten to a text."""
    copies = (
        pq.read_table(data / "registry" / "histories.parquet").to_pandas().groupby("nct_id")["eligibility_criteria"]
    )
    pairs = [(old, new) for old, new in zip(copies.first(), copies.last(), strict=True) if old.split() != new.split()]
    joined = [
        tuple("\n\n".join(texts) for texts in zip(*pairs[at : at + 10], strict=True)) for at in range(0, len(pairs), 10)
    ]
    for name, texts in {"pairs": pairs, "pairs of ten times the text": joined}.items():
        stock, ours = (seconds(partial(_each, function, texts), repeats=5) for function in (_word_diff, _compare))
        print(f"{len(texts):,} {name}: difflib {stock:.2f} s, compare {ours:.2f} s, {ours / stock:.2f} times as long")
    settled = sum(_compare(*pair).confidence >= CASCADE_CONFIDENCE for pair in pairs)
    print(f"the cascade settles {settled:,} of the {len(pairs):,} pairs locally")


def _word_diff(old: str, new: str) -> object:
    return difflib.SequenceMatcher(None, old.split(), new.split()).get_opcodes()


def _each(function: Callable[[str, str], object], pairs: list[tuple[str, ...]]) -> None:
    for old, new in pairs:
        function(old, new)
