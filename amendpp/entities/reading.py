"""What a tagger reads: a text's criteria as windows of tokens, each token with its place in the text as given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from amendpp.criteria.passages import Passage, passages
from amendpp.modeling.windows import Windower

SPECIAL = -1
"""The offset of a token that stands for no text."""


@dataclass(slots=True)
class Window:
    """Tokens that the encoder reads together.

    Attributes:
        ids: The tokens, special ones included.
        starts: Where each begins in the text.
        ends: Where each ends there.
        opens: Whether each begins a word or a number. No entity begins or ends anywhere else.
    """

    ids: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    opens: list[bool] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.ids)

    def add_special(self, ids: list[int]) -> None:
        """Append tokens that stand for no text."""
        self.add(Window(ids, [SPECIAL] * len(ids), [SPECIAL] * len(ids), [True] * len(ids)))

    def add(self, other: "Window", part: slice = slice(None)) -> None:
        """Append the tokens of `other`."""
        self.ids += other.ids[part]
        self.starts += other.starts[part]
        self.ends += other.ends[part]
        self.opens += other.opens[part]


class Reader:
    """Cuts texts into windows. Neighbouring criteria share a window while they fit in `context` tokens."""

    def __init__(self, tokenizer: Any, max_length: int, context: int = 0) -> None:
        self.tokenizer = tokenizer
        self.windower = Windower(tokenizer, max_length)
        self.context = min(context, max_length)

    def __call__(self, text: str) -> list[Window]:
        """The windows of a text in any layout."""
        return self.read(passages(text))

    def read(self, criteria: Sequence[Passage]) -> list[Window]:
        """The windows of criteria that are already parted."""
        windows: list[Window] = []
        for tokens in self._tokenize(criteria):
            for part in self._parts(tokens):
                if not windows or len(windows[-1]) + part.stop - part.start + len(self.windower.suffix) > self.context:
                    windows.append(Window())
                    windows[-1].add_special(self.windower.prefix)
                windows[-1].add(tokens, part)
                windows[-1].add_special(self.windower.suffix)
        return windows

    def _tokenize(self, criteria: Sequence[Passage]) -> Iterable[Window]:
        if not criteria:
            return
        encoded = self.tokenizer(
            [passage.text.encode(errors="replace").decode() for passage in criteria],
            add_special_tokens=False,
            split_special_tokens=True,  # a draft that holds "[SEP]" must not be read as that token
            return_offsets_mapping=True,
            return_attention_mask=False,
            return_token_type_ids=False,
            verbose=False,
        )
        for (text, starts, ends), ids, offsets in zip(
            criteria, encoded["input_ids"], encoded["offset_mapping"], strict=True
        ):
            # Some tokenizers count the space before a word as part of it, or make a token of the space alone.
            firsts = [min(start + (text[start : start + 1] == " "), len(text) - 1) for start, _ in offsets]
            yield Window(
                ids,
                [starts[first] for first in firsts],
                [ends[max(first, end - 1)] for first, (_, end) in zip(firsts, offsets, strict=True)],
                [_opens(text, first) and first != before for before, first in pairwise([-1, *firsts])],
            )

    def _parts(self, tokens: Window) -> Iterable[slice]:
        """A criterion that is too long for a window is cut between words, and after a comma or full stop if it can."""
        start, room = 0, self.windower.room
        while len(tokens) - start > room:
            places = [at for at in range(start + room // 2, start + room + 1) if tokens.opens[at]] or [start + room]
            stop = max(places, key=lambda at: (self.tokenizer.decode(tokens.ids[at - 1]).strip() in ",;.", at))
            yield slice(start, stop)
            start = stop
        if len(tokens):
            yield slice(start, len(tokens))


def _opens(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return not at or not (pair.isalpha() or pair.isdigit())
