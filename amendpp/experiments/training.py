"""Train a forecaster, measure it, and save it with its card."""

from datasets import DatasetDict, concatenate_datasets

from amendpp.dataset.loading import load
from amendpp.experiments.card import forecaster_card
from amendpp.experiments.evaluating import Evaluation, held_out_risks
from amendpp.files import StrPath
from amendpp.modeling.checkpoints import check_output, save
from amendpp.records.sources import Source
from amendpp.risk.fitting import fit_linear
from amendpp.risk.pipeline import AmendmentClassifier


def train(
    output: StrPath,
    dataset: str | DatasetDict = "amendpp",
    config: str = "amend_llm",
    *,
    refit: bool = False,
    notes: StrPath | None = None,
    seed: int = 0,
) -> dict[str, Evaluation]:
    """Fit the linear forecaster on the training and validation splits, and write a checkpoint to `output`.

    Args:
        output: The checkpoint's folder.
        dataset: A name or folder that `load_dataset` takes, or its result.
        config: "amend_llm", "amend" or "demo".
        refit: After measuring on the test split, fit again on all splits and save that.
        notes: A Markdown file on the data's origin and limits, for the card.
        seed: Seeds the folds.

    Returns:
        The evaluations that the card shows, by name.
    """
    folder = check_output(output)
    provenance = Source.of(notes).read_text() if notes else ""
    splits = load(dataset, config, splits=("train",))
    rows = concatenate_datasets([splits[name] for name in ("train", "validation") if name in splits])
    model, text_risks, metadata_risks = fit_linear(rows, seed=seed)
    evaluations = {
        "Cross-validated": Evaluation.of(rows, metadata_risks),
        "Cross-validated, text alone": Evaluation.of(rows, text_risks),
    }
    if "test" in splits:
        test, classifier = splits["test"], AmendmentClassifier(model)
        if len(test.unique("label")) > 1:
            evaluations["Test"] = Evaluation.of(test, held_out_risks(classifier, test))
            evaluations["Test, text alone"] = Evaluation.of(test, held_out_risks(classifier, test, text_only=True))
        if refit:
            rows = concatenate_datasets([rows, test])
            model = fit_linear(rows, seed=seed).model
    save(model, forecaster_card(model, rows, evaluations, config=config, refit=refit, notes=provenance), folder)
    return evaluations
