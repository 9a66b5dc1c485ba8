import random

import pytest
from seqeval.metrics import classification_report

from amendpp.entities.scoring import OVERALL, score_spans
from amendpp.entities.spans import Span, spans_of_tags


@pytest.mark.parametrize("seed", range(3))
def test_strict_scores_are_those_of_seqeval(seed):
    chance, tags = random.Random(seed), ["O", "O", "B-Drug", "I-Drug", "B-Value", "I-Value"]
    truth = [chance.choices(tags, k=20) for _ in range(50)]
    predicted = [[chance.choice(tags) if chance.random() < 0.2 else tag for tag in row] for row in truth]
    ours = score_spans(map(spans_of_tags, truth), map(spans_of_tags, predicted))["strict"]
    theirs = classification_report(truth, predicted, output_dict=True)
    for name, other in {OVERALL: "micro avg", "Drug": "Drug", "Value": "Value"}.items():
        assert ours[name] == pytest.approx(tuple(theirs[other].values()))


def test_relaxed_needs_the_type_and_an_overlap():
    truth = [Span(0, 10, "Drug"), Span(12, 15, "Drug"), Span(20, 25, "Value")]
    predicted = [Span(0, 4, "Drug"), Span(5, 10, "Drug"), Span(15, 18, "Drug"), Span(20, 25, "Drug")]
    scores = score_spans([truth], [predicted])
    assert scores["relaxed"][OVERALL] == pytest.approx((2 / 4, 1 / 3, 0.4, 3))
    assert scores["strict"][OVERALL].f1 == 0
