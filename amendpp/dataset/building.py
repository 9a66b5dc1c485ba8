"""The store to the `amend` and `amend_llm` configs."""

from pathlib import Path

from amendpp.dataset.folder import write_folder
from amendpp.dataset.location import built_folder
from amendpp.dataset.rows import generate_rows
from amendpp.dataset.summary import Summary
from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.records.assignments import read_labels, read_splits
from amendpp.registry import Store


def build(*, labels: StrPath | None = None, splits: StrPath | None = None, output: StrPath | None = None) -> Summary:
    """Write both configs from the store.

    Args:
        labels: A table of `nct_id` and `amended` that says which edits were substantive. Only annotators' labels
            come before it. Other trials take the results of `label`, or else are judged locally.
        splits: A table of `nct_id` and `split`. Every trial that it names is kept, on the side that it gives.
        output: The folder to write. By default, the one that `load_dataset("amendpp")` reads.
    """
    given_labels = read_labels(labels) if labels else {}
    given_splits = read_splits(splits) if splits else {}
    with Store() as store:
        store.require_trials()
        for nct_id in given_splits:
            if not (history := store.history(nct_id)) or not history.seen:
                raise InputError(f"{splits} names {nct_id}, but the store has no criteria for it: import them first")
        rows = generate_rows(store, given_labels, given_splits)
        return write_folder(rows, Path(output) if output else built_folder())
