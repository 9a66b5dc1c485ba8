"""Load a built dataset for training or evaluation."""

from datasets import DatasetDict, load_dataset

from amendpp.errors import InputError, shorten

_NEEDED = ("nct_id", "eligibility_criteria", "label", "label_probability", "follow_up_days", "versions")


def load(dataset: str | DatasetDict, config: str, *, splits: tuple[str, ...]) -> DatasetDict:
    """`load_dataset`, with one-line errors for a dataset that is missing or lacks `splits` or our columns."""
    try:
        loaded = load_dataset(dataset, config) if isinstance(dataset, str) else dataset
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the dataset {dataset!r}: {shorten(error, 200)}") from None
    for split in splits:
        if split not in loaded:
            raise InputError(f"the dataset has no {split} split, only {', '.join(loaded)}")
        if missing := [column for column in _NEEDED if column not in loaded[split].column_names]:
            raise InputError(f"the dataset has no {missing[0]} column: make it with `amendpp build`")
    return loaded
