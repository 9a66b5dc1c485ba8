import json
import re
from pathlib import Path

import pytest
from datasets import DatasetDict, load_dataset
from huggingface_hub import ModelCard

from amendpp import AmendmentClassifier, InputError
from amendpp.entities.pipeline import EntityTagger
from amendpp.experiments import evaluate, train
from tests.support import ROOT


def test_train_then_evaluate(run, capsys):
    assert run("train", "--config", "demo", "--output", "model")[0] == 0
    status, out, _ = run("evaluate", "--model", "model", "--config", "demo", "--format", "json")
    auroc = json.loads(out)["metrics"]["auroc"]
    card = ModelCard.load("model/README.md")
    assert status == 0
    assert f"{auroc['value']:.3f} ({auroc['low']:.3f} to {auroc['high']:.3f})" in card.text
    assert "fictional" in card.text
    exec(re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1].replace("path/to/this/model", "model"))
    assert 0 < float(capsys.readouterr().out) < 1
    with pytest.raises(InputError, match="trained on 6 of these 6"):
        evaluate("model", config="demo", split="validation")


def test_a_refit_has_seen_the_test_split_and_says_so():
    train("model", config="demo", refit=True)
    assert "refitted on all splits" in Path("model/README.md").read_text()
    with pytest.raises(InputError, match="trained on 8 of these 8"):
        evaluate("model", config="demo")


def test_refusals():
    unchanged = load_dataset("amendpp", "demo", split="train").filter(lambda row: not row["label"])
    with pytest.raises(InputError, match="amended and unchanged"):
        train("model", DatasetDict(train=unchanged))
    Path("README.md").write_text("Mine")
    with pytest.raises(InputError, match="not an amendpp checkpoint"):
        train(".", config="demo")
    with pytest.raises(InputError, match="no dev split"):
        evaluate(config="demo", split="dev")


@pytest.mark.parametrize("pipeline", [AmendmentClassifier, EntityTagger])
def test_the_published_card_is_the_bundled_models(pipeline):
    card = (pipeline.default_model / "README.md").read_text()
    assert (ROOT / "model_cards" / f"{pipeline.task_name}.md").read_text() == card


def test_accuracy_and_calibration_on_real_trials(cohort):
    results = train("model", cohort)
    assert results["Test"].metrics["banded_auroc"].value >= 0.70
    for name in ("Cross-validated", "Cross-validated, text alone"):
        assert results[name].metrics["lifetime_calibration_error"].value <= 0.05
        assert results[name].metrics["criterion_calibration_error"].value <= 0.02
        assert results[name].metrics["criterion_auroc"].value >= 0.72
