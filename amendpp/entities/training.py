"""Train one tagger, measure it, and save it with its card."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict, concatenate_datasets

from amendpp.entities.corpus import Types, in_types_of, load_corpus, types_of
from amendpp.entities.evaluating import Evaluation, measure
from amendpp.entities.fitting import fit_tagger
from amendpp.entities.folds import assign_folds, split_corpus
from amendpp.entities.pipeline import EntityTagger
from amendpp.entities.recipes import DEFAULT_ENCODER, recipe_named
from amendpp.entities.unlabelled import distinct_criteria, model_labelled
from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.hub.cards import render_card
from amendpp.modeling.checkpoints import check_output, check_unseen, record, recorded, save, trained_ids
from amendpp.modeling.trainer import clear_workspaces
from amendpp.records.sources import Source


def train(
    output: StrPath,
    corpus: StrPath,
    *,
    encoder: StrPath = DEFAULT_ENCODER,
    recipe: str = "paper",
    fold: int = 0,
    folds: StrPath | None = None,
    types: Types = None,
    added: Sequence[StrPath] = (),
    type_map: Mapping[str, str] | None = None,
    teacher: StrPath | None = None,
    unlabelled: StrPath | None = None,
    unlabelled_trials: int = 8000,
    half: bool = False,
    notes: StrPath | None = None,
    **settings: Any,
) -> dict[str, Evaluation]:
    """Train on eight folds, and return the figures on the validation and the test fold. Call it again to resume.

    Args:
        output: The checkpoint's folder.
        corpus: What `load_corpus` reads.
        encoder: A preset, or any encoder by name or folder.
        recipe: "paper" or "spans".
        fold: The fold to test on. The next one is for validation.
        folds: A file that gives each trial's fold.
        types: As in `load_corpus`.
        added: Other corpora to add to the training folds.
        type_map: From their types to this corpus's. By default, types are matched by their names and known synonyms.
        teacher: A tagger to learn from first, such as a larger one. It must not have seen the test fold.
        unlabelled: A table or folder of trials for the teacher to label. The corpus's own are left out.
        unlabelled_trials: How many of them to use.
        half: Store the weights in 16 bits. They are measured as stored.
        notes: Markdown on the corpus's origin and limits, for the card.
        **settings: The fields of `Recipe`, such as `epochs`.
    """
    folder, plan = check_output(output), recipe_named(recipe, **settings)
    about = Source.of(notes).read_text().strip() if notes else ""
    documents = load_corpus(corpus, types)
    extra = [in_types_of(load_corpus(path), documents, type_map) for path in added]
    splits = with_added(split_corpus(documents, assign_folds(documents["trial"][:], folds), fold), extra)
    primer, taught = None, set[str]()
    if teacher or unlabelled:
        if not (teacher and unlabelled):
            raise InputError("a teacher and unlabelled trials go together: give both")
        expert = EntityTagger.from_pretrained(teacher).tagger
        check_unseen(expert.model.config, splits["test"]["trial"][:], "the teacher needs the same --folds and --fold")
        if unknown := set(expert.types).difference(types_of(documents)):
            raise InputError(f"the teacher's type {min(unknown)!r} is not one of the corpus's")
        trials = distinct_criteria(unlabelled, documents["trial"][:])
        primer, taught = model_labelled(expert, trials, unlabelled_trials, plan.seed), trained_ids(expert.model.config)
    tagger, tokenizer, _ = fit_tagger(
        splits["train"], splits["validation"], types_of(documents), encoder, plan, folder, primer
    )
    record(tagger.model.config, trained_on=taught)
    if half:
        tagger.model.half().float()
    evaluations = {name: measure(tagger, splits[name]) for name in ("validation", "test")}

    facts = recorded(tagger.model.config)
    metadata = {
        "language": ["en"],
        "library_name": "transformers",
        "pipeline_tag": "token-classification",
        "tags": ["clinical-trials", "eligibility-criteria", "amendpp"],
    }
    card = render_card(
        Path(__file__).with_name("card.md"),
        metadata,
        **facts["tagging"],
        adaptation=facts.get("adaptation"),
        corpora=[Path(path).name for path in (corpus, *added)],
        trials={name: len(set(split["trial"][:])) for name, split in splits.items()},
        primed=len(primer or ()),
        fold=fold,
        test=evaluations["test"],
        notes=about,
    )
    save([tagger.model.half() if half else tagger.model, tokenizer], card, folder)
    clear_workspaces(folder)
    return evaluations


def with_added(splits: DatasetDict, added: Sequence[Dataset]) -> DatasetDict:
    """Add corpora to the training split, less any trial that is held out."""
    held_out = {*splits["validation"]["trial"][:], *splits["test"]["trial"][:]}
    usable = [own.select([at for at, trial in enumerate(own["trial"][:]) if trial not in held_out]) for own in added]
    return DatasetDict(splits | {"train": concatenate_datasets([splits["train"], *usable])})
