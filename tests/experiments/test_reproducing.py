import json
from pathlib import Path

from amendpp.dataset import build
from amendpp.experiments import reproduce
from tests.support import DEMO


def test_every_table_is_written_and_a_second_run_trains_nothing(demo_store, encoder, run):
    build(labels=DEMO / "labels.csv", splits=DEMO / "labels.csv")
    arguments = [
        "reproduce",
        "-o",
        "out",
        "--encoder",
        encoder,
        "--backbone",
        encoder,
        "--epochs=1",
        "--pretrain-epochs=1",
    ]
    status, _, err = run(*arguments)
    page, tables = Path("out/tables.md").read_text(), json.loads(Path("out/tables.json").read_text())
    assert (status, err.count("Pretraining")) == (0, 3)
    assert {number: len(table["rows"]) for number, table in tables.items()} == {
        "3": 6,
        "4": 6,
        "5": 4,
        "7": 2,
        "8": 4,
        "9": 6,
        "10": 4,
    }
    assert all(Path(f"out/table-{number}.png").exists() for number in tables)
    assert [row["p"] is None for row in tables["5"]["rows"]] == [True, False, False, False]
    for fact in (
        "Cohort: 22 train, 6 validation, 8 test",
        "Backbone: tiny-bert.",
        "`file:fictional`",
        "pretraining epochs 1, not 3",
    ):
        assert page.count(fact) >= len(tables)
    assert "0.691 / 0.632 / 0.639" in page
    assert run(*arguments)[2] == ""
    assert Path("out/tables.md").read_text() == page

    steps = []
    reproduce("out", tables=[7], encoder=encoder, paper=True, progress=steps.append)
    assert len(steps) == 2
    assert Path("out/tables.md").read_text().count("parsed criteria") == len(tables) - 1
