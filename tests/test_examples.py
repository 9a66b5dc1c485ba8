import runpy
from pathlib import Path

from tests.hub.fake_hub import Hub
from tests.support import ROOT, python


def test_load_dataset(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["load_dataset.py"])
    runpy.run_path(ROOT / "examples" / "load_dataset.py")
    assert "modified: Age 18 to 75 years -> Age 18 years or older" in capsys.readouterr().out


def test_pretrain_with_trainer(encoder):
    assert "Mean loss: " in python(ROOT / "examples" / "pretrain_with_trainer.py", encoder)
    assert Path("runs/camlm/model.safetensors").exists()


def test_predict_and_push():
    hub = Hub()
    with hub.running() as environment:
        assert "Risk: " in python(ROOT / "examples" / "predict_and_push.py", "owner/model", **environment)
    assert (hub.private, sorted(hub.files["owner/model"])) == (
        {"owner/model": True},
        ["README.md", "config.json", "model.safetensors"],
    )
