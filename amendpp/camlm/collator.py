"""The CAMLM masking policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from amendpp.errors import InputError
from amendpp.modeling.windows import pad, pad_windows


@dataclass
class CAMLMDataCollator:
    """Masks unstable tokens with probability `p_span` and the others with `p_low`, always as [MASK].

    Rows hold `input_ids` and a `change_mask` of the same length. A batch holds `input_ids`, `attention_mask` and
    `labels`, which are -100 except where a token was masked. Special and padding tokens are never masked, and at least
    one other always is. With a `Trainer`, set `remove_unused_columns=False`.

    With `p_span=1, p_low=0`, [CLS] = 2, [SEP] = 3 and [MASK] = 4, the rows

        input_ids [2, 7, 8, 3], change_mask [0, 0, 1, 0]
        input_ids [2, 9, 3],    change_mask [0, 1, 0]

    give

        input_ids      [[   2,    7,    4,    3], [   2, 4,    3,    0]]
        attention_mask [[   1,    1,    1,    1], [   1, 1,    1,    0]]
        labels         [[-100, -100,    8, -100], [-100, 9, -100, -100]]

    Attributes:
        seed: Gives the collator its own random stream. Without it, it draws from torch's, which `Trainer` seeds, and
            restores when it resumes.
    """

    tokenizer: Any
    p_span: float = 0.8
    p_low: float = 0.05
    seed: int | None = None
    _streams: dict[int, torch.Generator] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.tokenizer.mask_token_id is None:
            raise InputError("the tokenizer has no mask token; CAMLM needs a masked language model such as BERT")
        if not (0 <= self.p_span <= 1 and 0 <= self.p_low <= 1):
            raise InputError(f"p_span and p_low must be from 0 to 1, not {self.p_span} and {self.p_low}")

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        """One masked batch."""
        for row in rows:
            if "change_mask" not in row:
                raise InputError(
                    "a row has no change_mask. Trainer drops it unless you set remove_unused_columns=False"
                )
            if len(row["change_mask"]) != len(row["input_ids"]):
                raise InputError(
                    f"a row has {len(row['input_ids'])} input_ids but a change_mask of {len(row['change_mask'])}"
                )
        batch = pad_windows([row["input_ids"] for row in rows], self.tokenizer.pad_token_id or 0)
        ids = batch["input_ids"]
        if self.tokenizer.pad_token_id is not None:  # rows may come padded already
            batch["attention_mask"] &= ids != self.tokenizer.pad_token_id
        maskable = batch["attention_mask"].bool() & ~torch.isin(ids, torch.tensor(self.tokenizer.all_special_ids))
        if not maskable.any():
            raise InputError("a batch holds only special tokens, so nothing can be masked; drop the empty rows")
        chance = torch.where(pad([row["change_mask"] for row in rows], 0).bool(), self.p_span, self.p_low) * maskable
        stream = self._stream()
        masked = torch.rand(ids.shape, generator=stream) < chance
        if not masked.any():  # the loss would be undefined
            masked.view(-1)[torch.multinomial((chance + 1e-6 * maskable).view(-1), 1, generator=stream)] = True
        return batch | {
            "input_ids": ids.masked_fill(masked, self.tokenizer.mask_token_id),
            "labels": ids.masked_fill(~masked, -100),
        }

    def _stream(self) -> torch.Generator | None:
        if self.seed is None:
            return None
        # Each DataLoader worker has a copy of the collator, and must not repeat the others' masks.
        worker = torch.utils.data.get_worker_info()
        seed = (self.seed + (worker.seed if worker else 0)) % 2**63
        if seed not in self._streams:
            self._streams[seed] = torch.Generator().manual_seed(seed)
        return self._streams[seed]
