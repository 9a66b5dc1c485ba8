import json
from pathlib import Path

import numpy as np
import pytest
import torch
from datasets import DatasetDict, load_dataset
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from transformers import AutoModel, pipeline

from amendpp import InputError
from amendpp.experiments import evaluate, train
from amendpp.risk import heads
from tests.encoders import ARCHITECTURES, save_encoder
from tests.support import DEMO, DRAFT, LAYOUTS, SECTIONS, torchrun


def risks(results):
    return [result["risk"] for result in results]


@pytest.mark.parametrize("kind", ["logistic", "forest", "fine-tuned"])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_kind_on_every_architecture_loads_and_scores_as_it_was_measured(architecture, kind):
    measured = train("model", config="demo", kind=kind, encoder=save_encoder("encoder", architecture), epochs=2)["Test"]
    assert evaluate("model", config="demo").metrics["brier"].value == pytest.approx(
        measured.metrics["brier"].value, abs=1e-3
    )
    forecast = pipeline("amendment-risk", model="model", device_map="auto")
    assert np.ptp(risks(forecast([layout(SECTIONS) for layout in LAYOUTS.values()]))) < 1e-3
    assert not list(Path("model").glob(".*"))


def test_a_fine_tuned_model_is_stock_and_reads_to_the_end(run, encoder):
    assert (
        run(
            "train",
            "--config=demo",
            "--kind=fine-tuned",
            "--encoder",
            encoder,
            "--epochs=1",
            "--fields=",
            "-o",
            "model",
        )[0]
        == 0
    )
    assert pipeline("text-classification", model="model")("Adults")[0]["label"] in ("amended", "unchanged")
    texts = [DRAFT + "\n- Known allergy" * 60 + end for end in ("\n- Dementia", "\n- Kidney transplant")]
    assert len(set(risks(pipeline("amendment-risk", model="model")(texts)))) == 2
    train("cut", config="demo", kind="logistic", encoder=encoder, paper=True)
    assert np.ptp(risks(pipeline("amendment-risk", model="cut")(texts))) < 1e-6


@pytest.mark.parametrize("kind", ["logistic", "forest"])
def test_stored_heads_equal_scikit_learns(encoder, kind):
    random = np.random.default_rng(0)
    features = random.normal(size=(400, 16)).astype(np.float32)
    labels = features[:, 0] + random.normal(size=400) > 0
    fitted, held_out = (features[:300], labels[:300]), (features[300:], labels[300:])
    model, settings = heads.fit_head(AutoModel.from_pretrained(encoder), kind, fitted, held_out, seed=0)
    stock = (
        RandomForestClassifier(**settings, random_state=0)
        if kind == "forest"
        else LogisticRegression(**settings, tol=1e-8)
    )
    expected = stock.fit(*fitted).predict_proba(features)[:, 1]
    assert model.head(torch.from_numpy(features)).sigmoid().numpy() == pytest.approx(expected, abs=1e-3)


def test_embeddings_are_computed_once(encoder, monkeypatch):
    train("first", config="demo", kind="logistic", encoder=encoder)
    monkeypatch.setattr(heads, "embed", lambda *_: 1 / 0)
    train("second", config="demo", kind="forest", encoder=encoder)
    with pytest.raises(ZeroDivisionError):
        train("third", config="demo", kind="forest", encoder=encoder, fields=[])


def test_refusals(encoder):
    demo = load_dataset("amendpp", "demo")
    one_class = DatasetDict(demo | {"validation": demo["validation"].filter(lambda row: row["label"])})
    for dataset, options, cause in [
        (one_class, {}, "validation split needs both"),
        (demo, {"fields": ["mesh_terms"]}, "'mesh_terms' is not one of"),
        (demo, {"max_length": 4096}, "this model's 48"),
        (demo, {"encoder": "no/such-encoder"}, "cannot load the encoder"),
        (demo, {"kind": "linear"}, "does not apply"),
    ]:
        with pytest.raises(InputError, match=cause):
            train("model", dataset, **{"kind": "logistic", "encoder": encoder} | options)


def test_two_processes_train_and_score_in_order(run, encoder):
    torchrun(
        "-m",
        "amendpp",
        "train",
        "--config=demo",
        "--kind=fine-tuned",
        f"--encoder={encoder}",
        "--epochs=2",
        "--batch-size=4",
        "-o",
        "model",
    )
    arguments = ["predict", DEMO / "histories.csv", "--model", "model", "--format=jsonl"]
    shared = [json.loads(line) for line in torchrun("-m", "amendpp", *arguments).splitlines() if line.startswith("{")]
    alone = [json.loads(line) for line in run(*arguments)[1].splitlines()]
    assert [result["id"] for result in shared] == [result["id"] for result in alone]
    assert len(alone) == 36
    assert risks(shared) == pytest.approx(risks(alone), abs=0.01)
