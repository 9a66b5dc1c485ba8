"""Version pairs and their unstable spans, as rows for the collator."""

import difflib
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from datasets import Dataset, Features, List, Value
from rapidfuzz.distance import LCSseq

from amendpp.criteria import parse_criteria
from amendpp.criteria.canonical import canonical_lines
from amendpp.errors import InputError
from amendpp.modeling.windows import Windower

OBJECTIVES = ("camlm", "span-mlm", "mlm")
_FEATURES = Features({"input_ids": List(Value("int32")), "change_mask": List(Value("int8")), "length": Value("int32")})


def version_pairs(texts: list[str], objective: str) -> list[tuple[str, str]]:
    """Each earlier text with the final one ("camlm") or the next ("span-mlm"). With no edit, the first with itself."""
    if objective not in OBJECTIVES:
        raise InputError(f"the objective {objective!r} is not one of {', '.join(OBJECTIVES)}")
    if objective == "mlm" or len(texts) == 1:
        return [(texts[0], texts[0])]
    return (
        list(pairwise(texts)) if objective == "span-mlm" else [(text, texts[-1]) for text in dict.fromkeys(texts[:-1])]
    )


def unstable_tokens(old: str, new: str, tokenizer: Any, *, paper: bool = False) -> tuple[list[int], list[int]]:
    """The ids of the whole of `old`, and a 1 for each token that `new` deletes or replaces.

    Both are read through `parse_criteria`, and a criterion that only moved is stable. With `paper`, the raw texts go
    through difflib.
    """
    versions = [old] if old == new else [old, new]
    lines = [[text] if paper else canonical_lines(parse_criteria(text)) for text in versions]
    encoded = tokenizer(
        ["\n".join(own) for own in lines],
        add_special_tokens=False,
        split_special_tokens=True,
        return_offsets_mapping=True,
        verbose=False,
    )
    ids, later = encoded["input_ids"][0], encoded["input_ids"][-1]
    if ids == later:
        return ids, [0] * len(ids)
    blocks: Any = (
        difflib.SequenceMatcher(None, ids, later).get_matching_blocks()
        if paper
        else LCSseq.editops(ids, later).as_matching_blocks()
    )
    mask = [1] * len(ids)
    for start, _, size in blocks:
        mask[start : start + size] = [0] * size
    ends, kept = list(accumulate(len(line) + 1 for line in lines[0])), set(lines[-1])
    offsets = encoded["offset_mapping"][0]
    return ids, [
        int(flag and lines[0][bisect(ends, start)] not in kept) for flag, (start, _) in zip(mask, offsets, strict=True)
    ]


def pretraining_rows(
    trials: Dataset,
    tokenizer: Any,
    objective: str = "camlm",
    *,
    max_length: int = 512,
    truncate: bool = False,
    paper: bool = False,
) -> Dataset:
    """Rows of `input_ids`, `change_mask` and `length` from a split. Pass the training split alone.

    Texts are diffed whole, and then cut into windows, or with `truncate` or `paper` cut short.
    """
    windower = Windower(tokenizer, max_length, truncate=truncate or paper)

    def windows(versions: list[dict[str, Any]]) -> Iterator[tuple[list[int], list[int]]]:
        for old, new in version_pairs([version["eligibility_criteria"] for version in versions], objective):
            ids, mask = unstable_tokens(old, new, tokenizer, paper=paper)
            if set(ids) - {tokenizer.unk_token_id}:
                yield from zip(windower(ids), windower.flags(mask), strict=True)

    def expand(batch: list[list[dict[str, Any]]]) -> dict[str, list[Any]]:
        rows = [window for versions in batch for window in windows(versions)]
        return {
            "input_ids": [ids for ids, _ in rows],
            "change_mask": [mask for _, mask in rows],
            "length": [len(ids) for ids, _ in rows],
        }

    return trials.map(
        expand,
        input_columns="versions",
        batched=True,
        remove_columns=trials.column_names,
        features=_FEATURES,
        load_from_cache_file=False,
    )
