"""Long texts as several windows of tokens, and windows as padded batches."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch


class Windower:
    """Cuts token ids into windows of at most `max_length`, each with the tokenizer's special tokens around it."""

    def __init__(self, tokenizer: Any, max_length: int, *, truncate: bool = False) -> None:
        probe = tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        self.prefix: list[int] = ids[: special.index(0)]
        self.suffix: list[int] = ids[len(ids) - special[::-1].index(0) :]
        self.room = max_length - len(self.prefix) - len(self.suffix)
        self.truncate = truncate

    def spans(self, tokens: int) -> list[slice]:
        """Windows of equal size, so that none is a stub without context. With `truncate`, only a first full one."""
        count = 1 if self.truncate else max(1, -(-tokens // self.room))
        size = min(self.room, -(-tokens // count))
        return [slice(number * size, (number + 1) * size) for number in range(count)]

    def __call__(self, ids: list[int]) -> list[list[int]]:
        """The windows of ids that have no special tokens yet."""
        return [self.prefix + ids[span] + self.suffix for span in self.spans(len(ids))]

    def flags(self, flags: list[int]) -> list[list[int]]:
        """The same windows of a flag for each token, with 0 for the special tokens."""
        return [[0] * len(self.prefix) + flags[span] + [0] * len(self.suffix) for span in self.spans(len(flags))]


def pad(rows: Sequence[Any], value: int) -> torch.Tensor:
    """Rows as one tensor, filled on the right with `value`."""
    padded = np.full((len(rows), max(map(len, rows))), value, dtype=np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)


def pad_windows(windows: Sequence[Sequence[int]], pad_id: int) -> dict[str, torch.Tensor]:
    """`input_ids` and `attention_mask`."""
    ids = pad(windows, pad_id)
    lengths = torch.tensor([len(window) for window in windows])
    return {"input_ids": ids, "attention_mask": (torch.arange(ids.shape[1]) < lengths[:, None]).long()}


def mean_by_owner(values: torch.Tensor, owners: torch.Tensor) -> torch.Tensor:
    """The mean of each text's rows. `owners` numbers the texts from 0."""
    counts = torch.bincount(owners)
    return values.new_zeros(len(counts), values.shape[1]).index_add(0, owners, values) / counts[:, None]


def batches_by_length(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Positions in order of length, in batches of a fixed number of tokens, so that hardly any padding is computed.

    A CPU is fastest on batches that stay in its cache.
    """
    budget = 1024 if device.type == "cpu" else 32_768
    order, start = sorted(range(len(lengths)), key=lambda at: -lengths[at]), 0
    while start < len(order):
        longest = lengths[order[start]]
        batch = order[start : start + max(1, budget // longest)]
        if device.type == "cpu":
            batch = [at for at in batch if lengths[at] >= 0.9 * longest]
        yield batch
        start += len(batch)


def run_windows(
    function: Any, texts: Sequence[Sequence[Sequence[int]]], pad_id: int, device: torch.device
) -> torch.Tensor:
    """Apply `function(input_ids, attention_mask)` to every window, and average its rows over each text's windows."""
    windows = [(window, owner) for owner, own in enumerate(texts) for window in own]
    outputs, owners = [], []
    for batch in batches_by_length([len(window) for window, _ in windows], device):
        inputs = pad_windows([windows[at][0] for at in batch], pad_id)
        outputs.append(function(**{name: tensor.to(device) for name, tensor in inputs.items()}).float())
        owners += [windows[at][1] for at in batch]
    joined = torch.cat(outputs)
    return mean_by_owner(joined, torch.tensor(owners, device=joined.device))
