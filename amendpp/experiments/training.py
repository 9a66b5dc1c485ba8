"""Train a forecaster, measure it, and save it with its card."""

from dataclasses import replace
from typing import Any

from datasets import DatasetDict, concatenate_datasets

from amendpp.dataset.loading import load
from amendpp.errors import InputError
from amendpp.experiments.card import forecaster_card
from amendpp.experiments.evaluating import Evaluation, held_out_risks
from amendpp.files import StrPath
from amendpp.modeling.checkpoints import check_output, record, save
from amendpp.modeling.sharding import processes
from amendpp.modeling.trainer import Schedule, clear_workspaces
from amendpp.records.sources import Source
from amendpp.risk.censoring import Outcomes
from amendpp.risk.encoder_fitting import EncoderRecipe, fit_encoder
from amendpp.risk.evidence import gather_evidence
from amendpp.risk.fitting import fit_linear
from amendpp.risk.pipeline import AmendmentClassifier


def train(
    output: StrPath,
    dataset: str | DatasetDict = "amendpp",
    config: str = "amend_llm",
    *,
    kind: str = "linear",
    refit: bool = False,
    notes: StrPath | None = None,
    seed: int = 0,
    **options: Any,
) -> dict[str, Evaluation]:
    """Train a forecaster without the test split, measure it there, and write a checkpoint to `output`.

    Args:
        output: The checkpoint's folder.
        dataset: A name or folder that `load_dataset` takes, or its result.
        config: "amend_llm", "amend" or "demo".
        kind: "linear", as the bundled model is; "logistic" or "forest" on a frozen encoder; or "fine-tuned".
        refit: After measuring the linear model on the test split, fit it again on all splits and save that.
        notes: A Markdown file on the data's origin and limits, for the card.
        seed: Seeds the folds, the forest and the fine-tuning.
        **options: For an encoder, the fields of `EncoderRecipe` and of its `Schedule`, such as `encoder` and `epochs`.

    Returns:
        The evaluations that the card shows, by name.
    """
    if (kind == "linear" and options) or (kind != "linear" and refit):
        raise InputError(f"{next(iter(options)) if kind == 'linear' else 'refit'} does not apply to --kind {kind}")
    folder = check_output(output)
    provenance = Source.of(notes).read_text() if notes else ""
    splits = load(dataset, config, splits=("train",) if kind == "linear" else ("train", "validation"))
    rows = concatenate_datasets([splits[name] for name in ("train", "validation") if name in splits])
    if kind == "linear":
        tokenizer = None
        model, text_risks, metadata_risks, chances = fit_linear(rows, seed=seed)
        evaluations = {
            name: Evaluation.of(rows, risks, [risk * own for risk, own in zip(risks, chances, strict=True)])
            for name, risks in {"Cross-validated": metadata_risks, "Cross-validated, text alone": text_risks}.items()
        }
    else:
        steps = {name: options.pop(name) for name in Schedule.__dataclass_fields__ if name in options}
        schedule = replace(EncoderRecipe.schedule, seed=seed, **steps)
        model, tokenizer = fit_encoder(EncoderRecipe(kind=kind, schedule=schedule, **options), splits, folder)
        evaluations = {}
    if (test := splits.get("test")) and len(test.unique("label")) > 1:
        classifier = AmendmentClassifier(model, tokenizer=tokenizer, device=processes().device)
        evaluations["Test"] = Evaluation.of(test, *held_out_risks(classifier, test))
        evaluations["Test, text alone"] = Evaluation.of(test, *held_out_risks(classifier, test, text_only=True))
    if test and refit:
        rows = concatenate_datasets([rows, test])
        model = fit_linear(rows, seed=seed).model
    record(model.config, trained_on=(), evidence=gather_evidence(rows, Outcomes.of(rows).long_followed))
    card = forecaster_card(model, rows, evaluations, config=config, refit=refit, notes=provenance)
    save([model] if tokenizer is None else [model, tokenizer], card, folder)
    clear_workspaces(folder)
    return evaluations
