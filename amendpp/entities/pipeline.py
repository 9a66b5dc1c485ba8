"""`pipeline("eligibility-ner")`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers.pipelines  # noqa: F401  (first, as it imports every pipeline of ours: see _register.py)
from transformers import AutoModelForTokenClassification

from amendpp.criteria.screening import check_english
from amendpp.entities.heads import Found
from amendpp.entities.reading import Window
from amendpp.entities.span_model import SpanTagger
from amendpp.entities.tagger import Tagger
from amendpp.errors import InputError
from amendpp.modeling.pipeline import BatchPipeline, criteria_row
from amendpp.records import values


@dataclass(slots=True)
class _Text:
    text: str
    windows: list[Window]
    nested: bool

    def __len__(self) -> int:
        return len(self.text)


class EntityTagger(BatchPipeline):
    """Finds conditions, drugs, values, time windows and other entities in eligibility criteria.

    An input is text in any layout, or a dict with `eligibility_criteria`. A result lists the entities in order, each
    with `entity_group`, `word`, `start`, `end` and `score`; `word` is the text as given from `start` to `end`.

    Entities do not overlap. With `nested=True`, each is followed by those within it, and all have the key `nested`.
    Text in another language is refused, unless `screen=False`.
    """

    task_name = "eligibility-ner"
    default_model = Path(__file__).with_name("default_model")
    option_names = ("nested", "screen")

    def __init__(self, model: Any, **kwargs: Any) -> None:
        super().__init__(model, **{"task": self.task_name} | kwargs)
        if self.device.type == "cpu" and model.dtype == torch.float16:  # stored so for its size; a CPU emulates it
            model.float()
        self.tagger = Tagger(model, self.tokenizer)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if options.get("nested") and not isinstance(self.model, SpanTagger):
            raise InputError("this tagger finds no nested entities: train one with --recipe spans")
        return super()._sanitize_parameters(**options)

    def preprocess(self, given: Mapping[str, Any] | str, nested: bool = False, screen: bool = True) -> _Text:
        """Cut one input into windows."""
        text = criteria_row(given)["eligibility_criteria"]
        if not isinstance(text, str):
            text = values.text(text) or ""
        if screen:
            check_english(text)
        return _Text(text, self.tagger.read(text), nested)

    def _forward(self, inputs: dict[str, list[_Text]]) -> list[list[Found]]:
        return self.tagger.candidates([item.windows for item in inputs["items"]])

    def postprocess(self, tagged: tuple[_Text, list[Found]]) -> list[dict[str, Any]]:
        """One result."""
        item, candidates = tagged
        return [
            {
                "entity_group": found.span.type,
                "word": item.text[found.span.start : found.span.end],
                "start": found.span.start,
                "end": found.span.end,
                "score": found.score,
            }
            | ({"nested": found.nested} if item.nested else {})
            for found in self.tagger.choose(candidates, nested=item.nested)
        ]


EntityTagger.register(AutoModelForTokenClassification)
