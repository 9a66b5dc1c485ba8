"""Which encoder to train, and how."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.modeling.trainer import Schedule

PRESETS = {
    "bert": "google-bert/bert-large-uncased",  # 340M parameters
    "spanbert": "SpanBERT/spanbert-large-cased",  # 340M
    "biobert": "dmis-lab/biobert-base-cased-v1.1",  # 110M
    "bluebert": "bionlp/bluebert_pubmed_mimic_uncased_L-24_H-1024_A-16",  # 340M
    "pubmedbert": "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract-fulltext",  # 110M
    "scibert": "allenai/scibert_scivocab_cased",  # 110M
}
"""The paper's encoders. It names no checkpoints: the sizes follow from its text and its Table 7."""
DEFAULT_ENCODER = "pubmedbert"


def checkpoint_of(encoder: StrPath) -> str:
    """A preset's checkpoint. Any other name or folder is its own."""
    return PRESETS.get(str(encoder).lower(), str(encoder))


@dataclass(frozen=True, kw_only=True)
class Recipe(Schedule):
    """How to train a tagger.

    Attributes:
        spans: Classify spans, which finds nested entities too, and not BIO tags.
        max_length: The most tokens in a window.
        context: Neighbouring criteria share a window while they fit in this many tokens.
        masking: The share of tokens hidden during training, which takes the place of dropout.
    """

    spans: bool = False
    max_length: int = 256
    context: int = 0
    masking: float = 0.0

    def changed(self, **settings: Any) -> "Recipe":
        """This recipe with other settings."""
        if unknown := settings.keys() - {field.name for field in fields(self)}:
            raise InputError(f"{min(unknown)!r} is not a setting of a recipe: {', '.join(asdict(self))}")
        return replace(self, **settings)


RECIPES = {
    "paper": Recipe(epochs=10, learning_rate=5e-5, batch_size=8, save_steps=1000),
    "spans": Recipe(epochs=10, learning_rate=1e-4, batch_size=8, save_steps=1000, spans=True, context=96, masking=0.12),
}
"""The first is the paper's Table 3. Adam's epsilon is 1e-8 in both."""


def recipe_named(name: str, **settings: Any) -> Recipe:
    """One of `RECIPES`, with other settings if given."""
    if name not in RECIPES:
        raise InputError(f"the recipe {name!r} is not one of {', '.join(RECIPES)}")
    return RECIPES[name].changed(**settings)
