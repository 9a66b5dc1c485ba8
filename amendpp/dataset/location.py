"""What the dataset name `amendpp` stands for."""

import os
from pathlib import Path

import datasets

from amendpp.dataset.folder import is_built, write_folder
from amendpp.dataset.rows import generate_rows
from amendpp.dataset.selection import Recipe
from amendpp.dataset.summary import Summary
from amendpp.errors import InputError
from amendpp.files import home
from amendpp.records import read_versions
from amendpp.records.assignments import read_splits
from amendpp.registry import Store

DEMO = Path(__file__).with_name("demo")
"""The fictional histories, labels and splits behind the `demo` config."""


class NotBuiltError(InputError, FileNotFoundError):
    """A real config was asked for before it was built."""


def built_folder() -> Path:
    """Where `amendpp build` writes by default."""
    return home() / "amendpp"


def locate(config: str | None) -> str:
    """The folder or Hub repository that holds `config`. The real configs never fall back to fictional rows."""
    if config == "demo":
        return str(_build_demo())
    if elsewhere := os.environ.get("AMENDPP_DATASET"):
        folder = Path(elsewhere).expanduser()
        if folder.is_dir():
            is_built(folder)  # refuses a later format
            return str(folder.resolve())
        if folder.is_absolute() or elsewhere.startswith(".") or elsewhere.count("/") != 1:
            raise NotBuiltError(
                f"AMENDPP_DATASET is {elsewhere!r}, which is neither a folder nor an owner/name on the Hub"
            )
        return elsewhere
    if not is_built(built_folder()):
        raise NotBuiltError(
            f"the {config or 'amend_llm'!r} dataset is not built yet: run `amendpp harvest --limit 200` or"
            " `amendpp import FILE`, then `amendpp build`. The fictional 'demo' config needs neither."
        )
    return str(built_folder())


def _build_demo() -> Path:
    folder = Path(datasets.config.HF_DATASETS_CACHE).absolute() / "amendpp-demo" / "amendpp"
    with Store(":memory:") as store:
        store.add(read_versions(DEMO / "histories.csv"))
        recipe = Recipe(labels=DEMO / "labels.csv", splits=DEMO / "labels.csv")
        rows = generate_rows(store, recipe, read_splits(DEMO / "labels.csv"))
        demo = (("demo", split, row) for config, split, row in rows if config == "amend_llm")
        write_folder(demo, folder, Summary(recipe), fictional=True)
    return folder
