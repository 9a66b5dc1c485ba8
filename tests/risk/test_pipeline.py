from itertools import count, islice
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pytest
from datasets import load_dataset
from transformers import pipeline

import amendpp
from amendpp import InputError
from tests.support import DRAFT, FLATTENED, LAYOUTS, SECTIONS


def risks(results):
    return np.array([result["risk"] for result in results])


def test_one_prediction():
    forecast = pipeline("amendment-risk")
    assert isinstance(forecast, amendpp.AmendmentClassifier)
    result = forecast({"nct_id": "NCT99900001", "eligibility_criteria": DRAFT, "unknown": object()})
    assert (result["id"], result["label"], result["score"]) == ("NCT99900001", "unchanged", 1 - result["risk"])
    assert 0 < result["risk"] < result["base_rate"] < 0.5
    assert result["criteria"][0] == {
        "text": "Age 18 to 65 years",
        "section": "inclusion",
        "start": 22,
        "end": 40,
        "depth": 0,
        "risk": ANY,
    }
    assert all(0 < own < result["risk"] for own in (result["addition_risk"], *risks(result["criteria"])))


def test_every_collection_gives_the_same_results_in_order(classifier):
    rows = load_dataset("amendpp", "demo", split="train")
    alone = [classifier(row) for row in rows]
    for inputs in (rows, rows.to_list(), iter(rows), rows.to_pandas(), rows.to_iterable_dataset()):
        results = list(classifier(inputs, batch_size=5))
        assert [result["id"] for result in results] == list(rows["nct_id"])
        assert risks(results) == pytest.approx(risks(alone), abs=1e-6)
    assert len(classifier(rows["eligibility_criteria"])) == len(rows)
    assert classifier([]) == []
    assert len(list(islice(classifier(DRAFT for _ in count()), 3))) == 3


def test_a_bad_row_takes_its_place_but_alone_it_raises(classifier):
    rows = [
        DRAFT,
        "N/A",
        None,
        {"nct_id": "X", "eligibility_criteria": DRAFT, "phases": "late"},
        {"text": DRAFT},
        DRAFT,
    ]
    results = classifier(rows)
    assert ["error" in result for result in results] == [False, True, True, True, True, False]
    assert results[3]["id"] == "X"
    with pytest.raises(InputError, match="empty"):
        classifier(" ")


def test_the_end_of_a_long_text_and_the_metadata_are_read(classifier):
    long = DRAFT + "\n- Known allergy to the study drug" * 200
    ends = ["\n- Unable to give consent", "\n- Chemotherapy within 28 days"]
    assert len(set(risks(classifier([long + end for end in ends])))) == 2
    assert (
        len(set(risks(classifier([{"eligibility_criteria": DRAFT, "phases": phase} for phase in (None, 2, 4)])))) == 3
    )


def test_layout_does_not_move_the_risk(classifier):
    assert np.ptp(risks(classifier([layout(SECTIONS) for layout in (LAYOUTS | FLATTENED).values()]))) < 1e-6


def test_layout_does_not_move_the_risk_of_real_trials(classifier, cohort):
    trials = []
    for text in cohort["validation"]["eligibility_criteria"]:
        criteria = amendpp.parse_criteria(text)
        sections = {
            heading: [c.text for c in criteria if heading.lower().startswith(c.section)] for heading in SECTIONS
        }
        if all(sections.values()):
            trials.append(sections)
    destroyed = {"bare": lambda sections: " ".join(LAYOUTS["plain"](sections).split())}
    found = {
        name: risks(classifier(map(layout, trials), screen=False))
        for name, layout in (LAYOUTS | FLATTENED | destroyed).items()
    }
    for name in found:
        assert np.abs(found[name] - found["markdown"]).max() < (0.01 if name in LAYOUTS else 0.03), name


@pytest.mark.parametrize("options", [{}, {"dtype": "bfloat16"}, {"device_map": "auto"}])
def test_a_saved_pipeline_is_a_plain_checkpoint(classifier, options):
    classifier.save_pretrained("saved")
    assert sorted(path.name for path in Path("saved").iterdir()) == ["config.json", "model.safetensors"]
    assert pipeline("amendment-risk", model="saved", **options)(DRAFT) == classifier(DRAFT)


def test_a_later_format_is_refused(classifier):
    classifier.save_pretrained("saved")
    config = Path("saved/config.json")
    config.write_text(config.read_text().replace('"format_version": 1', '"format_version": 9'))
    with pytest.raises(InputError, match="format version 9"):
        pipeline("amendment-risk", model="saved")
