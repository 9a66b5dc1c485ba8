"""What drives the linear forecaster's scores. Each reason is an exact part of a score's logit."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
import torch

from amendpp.criteria import Criterion
from amendpp.records import Trial
from amendpp.risk.criterion_features import SHAPES, term_owners
from amendpp.risk.features import CRITERIA, TOPIC, Words, facts_of, hash_words, topic_words
from amendpp.risk.linear import Encoded, LinearForecaster, expected_changes

Reasons = list[dict[str, Any]]
_Term = tuple[int, tuple[bytes, ...]]

_WORDS = 4
_FILLERS = frozenset(
    b"""an and any are as at be been by for from had has have if in is it must no not of on or per than that the their
    to was who will with""".split()
)
_FACTS = {
    "phase": "its phase",
    "intervention": "its kind of intervention",
    "study": "its study type",
    "sponsor": "its sponsor class",
    "enrollment": "its enrolment",
    "length": "the length of its criteria",
}


@torch.inference_mode()
def explain(model: LinearForecaster, trial: Trial, criteria: Sequence[Criterion]) -> tuple[Reasons, list[Reasons]]:
    """The reasons for a trial's risk, and for the share of it that falls on each criterion, the strongest first.

    A reason has `reason`, the factor `odds` by which it multiplies the odds, and any `words` that weigh most in it.
    """
    encoded, words = Encoded.of(trial, criteria), Words.of(criteria)
    batch = {name: tensor.to(model.device) for name, tensor in model.collate([encoded]).items()}
    columns, values = model.vectorize(**batch)
    parts = (values * model.weight[columns, batch["heads"][batch["rows"]]]).cpu().numpy()
    rows, keys, blocks = (batch[name].cpu().numpy() for name in ("rows", "keys", "blocks"))
    part_of = dict(zip(zip(rows.tolist(), keys.view(np.uint32).tolist(), strict=True), parts.tolist(), strict=True))
    spelled = list(chain.from_iterable(words.spelled))
    terms = list(zip(words.terms.tolist(), [*zip(spelled), *pairwise(spelled)], strict=True))

    def wording(name: str, row: int, own: Iterable[_Term]) -> dict[str, Any]:
        effects: defaultdict[bytes, float] = defaultdict(float)
        for key, members in dict(own).items():
            for word in members:
                effects[word] += part_of[row, key] / len(members)
        return _reason(name, sum(effects.values()), effects)

    output, topic = model(**batch), topic_words(trial)
    changes = model.change_weight[batch["heads"][0]] * expected_changes(output.additions, output.edits, batch["owners"])
    facts = parts[(rows == 0) & (blocks != CRITERIA) & (blocks != TOPIC)].tolist()
    of_trial = [
        wording("the wording of its criteria", 0, terms),
        wording(
            "its title, conditions and interventions",
            0,
            zip(hash_words(topic, TOPIC).tolist(), zip(topic), strict=True),
        ),
        _reason("the changes that its criteria invite", changes.item()),
        *_summed((_FACTS[name.partition("=")[0]] for name in [*facts_of(trial), "length"]), facts),
    ]
    own_terms: list[list[_Term]] = [[] for _ in criteria]
    for owner, term in zip(term_owners(words).tolist(), terms, strict=True):
        if owner >= 0:
            own_terms[owner].append(term)
    shapes = (batch["shapes"] * model.shape_weight).tolist()
    of_criteria = [
        _strongest([wording("its wording", row, own), *_summed(SHAPES.values(), effects)])
        for row, (own, effects) in enumerate(zip(own_terms, shapes, strict=True), start=1)
    ]
    return _strongest(of_trial), of_criteria


def _summed(names: Iterable[str | None], effects: Iterable[float]) -> Reasons:
    totals: dict[str, float] = {}
    for name, effect in zip(names, effects, strict=True):
        if name:
            totals[name] = totals.get(name, 0) + effect
    return [_reason(name, effect) for name, effect in totals.items()]


def _reason(name: str, effect: float, by_word: dict[bytes, float] | None = None) -> dict[str, Any]:
    pulling = {word: own * effect for word, own in (by_word or {}).items() if own * effect > 0 and _is_telling(word)}
    words = sorted(pulling, key=lambda word: -pulling[word])[:_WORDS]
    return {"reason": name, "odds": math.exp(effect), "words": [word.decode() for word in words]}


def _is_telling(word: bytes) -> bool:
    return word[:1].isalpha() and word not in _FILLERS


def _strongest(reasons: Reasons) -> Reasons:
    return sorted((own for own in reasons if own["odds"] != 1), key=lambda own: -abs(math.log(own["odds"])))
