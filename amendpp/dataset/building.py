"""The store to the `amend` and `amend_llm` configs."""

from pathlib import Path
from typing import Any

from amendpp.dataset.folder import write_folder
from amendpp.dataset.location import built_folder
from amendpp.dataset.rows import generate_rows
from amendpp.dataset.selection import Recipe, select
from amendpp.dataset.summary import Summary
from amendpp.files import StrPath
from amendpp.registry import Store


def build(*, output: StrPath | None = None, **choices: Any) -> Summary:
    """Write both configs from the store, by default to the folder that `load_dataset("amendpp")` reads.

    `choices` are the fields of `Recipe`, such as `labels` and `splits`.
    """
    recipe = Recipe(**choices)
    with Store() as store:
        splits, left_out = select(store, recipe)
        summary = Summary(recipe, left_out)
        write_folder(generate_rows(store, recipe, splits), Path(output) if output else built_folder(), summary)
    return summary
