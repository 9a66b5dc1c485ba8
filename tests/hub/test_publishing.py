import re
from pathlib import Path

import pytest

from amendpp.dataset import build
from amendpp.experiments import train
from tests.hub.fake_hub import Hub
from tests.support import DEMO, python


def test_a_dataset_is_private_and_whole_and_nothing_else_goes_with_it(demo_store, home):
    hub = Hub()
    with hub.running() as environment:
        for choices in ({}, {"splits": DEMO / "labels.csv"}):
            build(**choices)
            (home / "amendpp" / "draft.txt").write_text("Confidential")
            python("-m", "amendpp", "push", "owner/data", **environment)
        assert hub.private == {"owner/data": True}
        assert sorted(Path(name).suffix for name in hub.files["owner/data"]) == [
            ".md",
            *[".parquet"] * 6,
            ".png",
            ".png",
        ]
        python("-m", "amendpp", "push", "owner/data", "--public", **environment)
        assert hub.private == {"owner/data": False}
        with pytest.raises(AssertionError, match="pass --public"):
            python("-m", "amendpp", "push", "owner/data", **environment)


def test_the_snippet_on_a_pushed_card_scores_as_the_local_model_does(encoder):
    train("model", config="demo", kind="forest", encoder=encoder)
    hub = Hub()
    with hub.running() as environment:
        python("-m", "amendpp", "push", "owner/model", "model", "--public", **environment)
        snippet = re.search(r"```python\n(.*?)```", hub.files["owner/model"]["README.md"].decode(), re.DOTALL)[1]
        assert 'model="owner/model"' in snippet
        remote, local = python("-c", snippet + snippet.replace("owner/model", "model"), **environment).split()
    assert remote == local
    assert hub.private == {"owner/model": False}
