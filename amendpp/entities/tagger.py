"""A trained model with its tokenizer: texts in, entities out."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import torch

from amendpp.criteria.passages import Passage
from amendpp.entities.heads import Found, SpanHead, TagHead
from amendpp.entities.reading import Reader, Window
from amendpp.entities.span_model import SpanTagger
from amendpp.entities.spans import Span
from amendpp.errors import InputError
from amendpp.modeling.checkpoints import recorded
from amendpp.modeling.encoders import window_length
from amendpp.modeling.windows import batches_by_length


class Tagger:
    """Reads and decodes as the checkpoint records. A stock token classifier with BIO labels works too."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        spans = isinstance(model, SpanTagger)
        if tokenizer is None:
            raise InputError("a tagger needs its tokenizer: load both from the checkpoint's folder")
        if not spans and not any(label.startswith(("B-", "I-")) for label in model.config.id2label.values()):
            raise InputError(f"{model.name_or_path} is not a tagger: make one with `amendpp entities train`")
        facts = recorded(model.config).get("tagging", {})
        length = facts.get("max_length") or window_length(model.config, tokenizer, None)
        self.model = model
        self.read = Reader(tokenizer, length, facts.get("context", 0))
        self.head = (SpanHead if spans else TagHead)(model.config, tokenizer.pad_token_id)
        self.types = sorted({label.partition("-")[2] for label in model.config.id2label.values()} - {""})
        self.threshold: float = facts.get("threshold", 0.0)

    @torch.inference_mode()
    def candidates(self, texts: Sequence[Sequence[Window]]) -> list[list[Found]]:
        """All that the model finds in the windows of each text, before `choose`."""
        windows = [(owner, window) for owner, own in enumerate(texts) for window in own]
        found: list[list[Found]] = [[] for _ in texts]
        for batch in batches_by_length([len(window) for _, window in windows], self.model.device):
            owners, own = zip(*(windows[at] for at in batch), strict=True)
            inputs = {name: tensor.to(self.model.device) for name, tensor in self.head.inputs(own).items()}
            for owner, entities in zip(owners, self.head.decode(own, inputs, self.model(**inputs).logits), strict=True):
                found[owner] += entities
        return found

    def tag_criteria(self, texts: Sequence[str]) -> list[list[Span]]:
        """The flat entities of a trial's criteria that are already parsed, with offsets into each one's own text."""
        starts = list(accumulate(map(len, texts), initial=0))
        windows = self.read.read([Passage.at(start, text) for start, text in zip(starts, texts, strict=False)])
        spans: list[list[Span]] = [[] for _ in texts]
        for found in self.choose(self.candidates([windows])[0]):
            own = bisect(starts, found.span.start) - 1
            spans[own].append(Span(found.span.start - starts[own], found.span.end - starts[own], found.span.type))
        return spans

    def choose(self, candidates: Iterable[Found], *, nested: bool = False) -> list[Found]:
        """The entities that pass the threshold, in the text's order, each followed if asked by those within it."""
        chosen = [found for found in candidates if (nested if found.nested else found.score >= self.threshold)]
        if nested:
            outer = {at: found.span for found in chosen if not found.nested for at in range(*found.span[:2])}
            chosen = [
                found for found in chosen if (around := outer.get(found.span.start)) and found.span.end <= around.end
            ]
        return sorted(chosen, key=lambda found: (found.span.start, -found.span.end, found.nested))
