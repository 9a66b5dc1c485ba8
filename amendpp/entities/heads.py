"""The two ways to tag a window: a BIO tag for each word, as in the paper, or a class for each span.

Both have one label for "no entity" and two for each type, so a checkpoint's labels say which it is.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import torch

from amendpp.entities.reading import SPECIAL, Window
from amendpp.entities.spans import Span, spans_of_tags, without_overlaps
from amendpp.modeling.windows import pad, pad_windows

_IGNORED = -100
LOWEST_THRESHOLD = 0.2
_NESTED_THRESHOLD = 0.4


@dataclass(slots=True)
class Found:
    """A predicted entity, in characters of the text."""

    span: Span
    score: float
    nested: bool = False


def label_names(types: Sequence[str], marks: tuple[str, str]) -> list[str]:
    """Type number `n` has the labels `2n + 1` and `2n + 2`."""
    return ["O", *(f"{mark}-{name}" for name in types for mark in marks)]


def targets(window: Window, flat: Iterable[Span], nested: Iterable[Span], types: Sequence[str]) -> list[list[int]]:
    """The first token, last token and span label of each entity in a window, widened to whole words."""
    words = _words(window)
    starts, ends = [window.starts[first] for first, _ in words], [window.ends[last] for _, last in words]
    found = []
    for offset, spans in ((2, nested), (1, flat)):  # where two have the same ends, the later label holds
        for span in spans:
            if words and span.start < ends[-1] and span.end > starts[0]:
                first, last = np.searchsorted(ends, span.start, "right"), np.searchsorted(starts, span.end) - 1
                if first <= last:
                    found.append([words[first][0], words[last][1], 2 * types.index(span.type) + offset])
    return found


def _words(window: Window) -> list[tuple[int, int]]:
    opening = [at for at, opens in enumerate(window.opens) if opens]
    pairs = zip(opening, [*opening[1:], len(window)], strict=True)
    return [(first, following - 1) for first, following in pairs if window.starts[first] != SPECIAL]


class TagHead:
    """The paper's tagger: a stock token classifier, read at the first token of each word."""

    marks = ("B", "I")

    def __init__(self, config: Any, pad_id: int) -> None:
        self.config, self.pad_id = config, pad_id

    def inputs(self, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
        """The model's arguments."""
        return pad_windows([window.ids for window in windows], self.pad_id)

    def labels(self, windows: Sequence[Window], entities: Sequence[list[list[int]]], inputs: Any) -> torch.Tensor:
        """A label for each row of the model's logits, from the `targets` of each window."""
        rows = []
        for window, own in zip(windows, entities, strict=True):
            tags = np.zeros(len(window), dtype=np.int64)
            for first, last, label in own:
                if label % 2:
                    tags[first], tags[first + 1 : last + 1] = label, label + 1
            rows.append(np.where(np.array(window.opens) & (np.array(window.starts) != SPECIAL), tags, _IGNORED))
        return pad(rows, _IGNORED).flatten()

    def decode(self, windows: Sequence[Window], inputs: Any, logits: torch.Tensor) -> list[list[Found]]:
        """The entities of each window."""
        best = logits.float().softmax(dim=-1).max(dim=-1)
        results = []
        for window, labels, scores in zip(windows, best.indices.tolist(), best.values.tolist(), strict=True):
            opening = [at for at, opens in enumerate(window.opens) if opens]
            tags = ["O" if window.starts[at] == SPECIAL else self.config.id2label[labels[at]] for at in opening]
            opening.append(len(window))
            results.append(
                [
                    Found(
                        Span(window.starts[opening[run.start]], window.ends[opening[run.end] - 1], run.type),
                        fmean(scores[at] for at in opening[run.start : run.end]),
                    )
                    for run in spans_of_tags(tags)
                ]
            )
        return results


class SpanHead(TagHead):
    """A `SpanTagger`. The likeliest spans that do not overlap are the entities, and others may lie within them."""

    marks = ("OUTER", "NESTED")

    def inputs(self, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
        """The model's arguments, with every span of whole words that lies within one criterion."""
        special = pad([window.starts for window in windows], SPECIAL).flatten() == SPECIAL
        opens = pad([window.opens for window in windows], True).flatten().bool()
        firsts = (opens & ~special).nonzero()
        lasts = (firsts + torch.arange(self.config.max_width)).clamp_(max=len(special) - 1)
        criterion = special.cumsum(0)  # every window ends with a special token, so no span leaves its own
        whole = opens.roll(-1)[lasts] & (criterion[lasts] == criterion[firsts])
        return super().inputs(windows) | {"firsts": firsts.expand_as(lasts)[whole], "lasts": lasts[whole]}

    def labels(self, windows: Sequence[Window], entities: Sequence[list[list[int]]], inputs: Any) -> torch.Tensor:
        """A label for each span, and then for each token."""
        rows, length = inputs["input_ids"].shape
        grid = np.zeros((rows * length, self.config.max_width), dtype=np.int64)
        for row, own in enumerate(entities):
            for first, last, label in own:
                if last - first < self.config.max_width:
                    grid[row * length + first, last - first] = label
        of_spans = torch.from_numpy(grid)[inputs["firsts"], inputs["lasts"] - inputs["firsts"]]
        return torch.cat([of_spans, super().labels(windows, entities, inputs)])

    def decode(self, windows: Sequence[Window], inputs: Any, logits: torch.Tensor) -> list[list[Found]]:
        """The entities of each window, down to `LOWEST_THRESHOLD`."""
        length = inputs["input_ids"].shape[1]
        chances = logits[: len(inputs["firsts"])].float().softmax(dim=-1).cpu()
        likely = chances[:, 0] < 1 - LOWEST_THRESHOLD
        by_type = chances[likely, 1:].unflatten(1, (-1, 2))
        either, kinds = by_type.sum(dim=2).max(dim=1)
        outer = by_type[torch.arange(len(kinds)), kinds, 0]
        candidates: list[list[tuple[int, int, str, float, float]]] = [[] for _ in windows]
        columns = (inputs["firsts"].cpu()[likely], inputs["lasts"].cpu()[likely], kinds, outer, either)
        for first, last, kind, *scores in zip(*(column.tolist() for column in columns), strict=True):
            window, name = windows[first // length], self.config.id2label[2 * kind + 1].partition("-")[2]
            candidates[first // length].append(
                (window.starts[first % length], window.ends[last % length], name, *scores)
            )
        return [self._choose(own) for own in candidates]

    @staticmethod
    def _choose(candidates: list[tuple[int, int, str, float, float]]) -> list[Found]:
        ranked = sorted((item for item in candidates if item[3] >= LOWEST_THRESHOLD), key=lambda item: -item[3])
        flat = without_overlaps(ranked)[0]
        nested = [item for item in candidates if item[4] >= _NESTED_THRESHOLD and item not in flat]
        return [Found(Span(*item[:3]), item[3]) for item in flat] + [
            Found(Span(*item[:3]), item[4], True) for item in nested
        ]
