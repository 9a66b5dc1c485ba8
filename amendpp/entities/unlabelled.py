"""Unlabelled criteria to learn from: as they are, or model-labelled by another tagger."""

import random
from collections.abc import Collection
from itertools import islice

from datasets import Dataset

from amendpp.criteria import parse_criteria
from amendpp.entities.corpus import dataset_of
from amendpp.entities.tagger import Tagger
from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.modeling.encoders import fast_precision
from amendpp.records.drafts import UnreadableDraftError, read_drafts


def distinct_criteria(texts: StrPath, without: Collection[str]) -> list[list[str]]:
    """The criteria of each trial whose id is not in `without`. One that several trials share is given once."""
    trials, seen, left_out = [], set[str](), set(without)
    for draft in read_drafts(texts):
        if isinstance(draft, UnreadableDraftError):
            raise draft
        if draft["nct_id"] not in left_out:
            criteria = {item.text.lower(): item.text for item in parse_criteria(draft["eligibility_criteria"] or "")}
            trials.append([text for key, text in criteria.items() if key not in seen])
            seen.update(criteria)
    if not any(trials):
        raise InputError(f"{texts}: no criteria to train on")
    return trials


def model_labelled(teacher: Tagger, trials: list[list[str]], count: int, seed: int) -> Dataset:
    """A sample of `count` trials as a corpus, with the entities that `teacher` finds."""
    texts = ("\n".join(f"- {text}" for text in own) for own in random.Random(seed).sample(trials, len(trials)) if own)
    sample, documents = islice(texts, count), []
    while chunk := list(islice(sample, 500)):
        with fast_precision(teacher.model.device):
            candidates = teacher.candidates([teacher.read(text) for text in chunk])
        for text, own in zip(chunk, candidates, strict=True):
            documents.append(("", "", text, [found.span for found in teacher.choose(own, nested=True)], teacher.types))
    return dataset_of(documents)
