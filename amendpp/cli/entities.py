"""`amendpp entities`: describe a corpus, and train and measure taggers."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from amendpp.cli import options, tag
from amendpp.cli.options import given
from amendpp.cli.output import Format, print_table, quiet_libraries, say
from amendpp.errors import InputError, shorten

if TYPE_CHECKING:
    from amendpp.entities.evaluating import Evaluation

app = typer.Typer(no_args_is_help=True, help="Find conditions, drugs, values and other entities in criteria.")
app.command()(tag.tag)


class Recipe(StrEnum):
    """How a tagger is trained."""

    PAPER = "paper"
    SPANS = "spans"


_ENCODERS = "A name, a folder, or bert, spanbert, biobert, bluebert, pubmedbert or scibert."
Corpus = Annotated[Path, Argument(help="A brat folder or zip, BIO/CoNLL files, or FRD's table.")]
RecipeName = Annotated[Recipe, Option(help="paper is its Table 3; spans is more accurate, and finds nested entities.")]
Folds = Annotated[Path | None, Option(help="JSON or a table with each trial's fold. By default, ten by a hash of ids.")]
Types = Annotated[str | None, Option(help="Such as Drug,Value, or all. By default, all but Chia's error categories.")]
Added = Annotated[list[Path] | None, Option("--add", help="Another corpus to train on. May be repeated.")]
TypeMap = Annotated[str | None, Option("--map", help="Its types to this one's, such as Modifier=Qualifier,Age=Person.")]
Epochs = Annotated[float | None, Option(help="By default, the recipe's.")]
LearningRate = Annotated[float | None, Option(help="By default, the recipe's.")]
BatchSize = Annotated[int | None, Option(help="Windows for each process. By default, the recipe's.")]


@app.command()
def describe(
    corpus: Corpus,
    types: Types = None,
    encoder: Annotated[list[str] | None, Option(help=f"Show its vocabulary's coverage. {_ENCODERS}")] = None,
) -> None:
    """Count a corpus's entities, and those that flattening merges or drops."""
    from amendpp.entities.corpus import count_spans, load_corpus

    documents = load_corpus(corpus, _types(types))
    counts = count_spans(documents)
    columns = ("spans", "discontinuous", "dropped")
    rows = [[name, *(own[column] for column in columns)] for name, own in counts.items()]
    rows.append(["All", *(sum(own[column] for own in counts.values()) for column in columns)])
    title = f"{len(documents):,} documents of {len(set(documents['trial'][:])):,} trials"
    print_table(title, ["Type", "Spans", "Discontinuous, merged", "Overlapping, dropped"], rows)
    for name in encoder or ():
        from amendpp.entities.recipes import checkpoint_of
        from amendpp.entities.vocabulary import coverage
        from amendpp.modeling.encoders import load_tokenizer

        share = coverage(load_tokenizer(checkpoint_of(name)), documents["text"][:])
        typer.echo(f"{name} keeps {share:.1%} of the distinct words whole")


@app.command()
def adapt(
    texts: Annotated[Path, Argument(help="A table or folder of trials with their criteria.")],
    output: options.Checkpoint,
    encoder: Annotated[str, Option(help=_ENCODERS)] = "pubmedbert",
    without: Annotated[list[Path] | None, Option(help="Leave out this corpus's trials. May be repeated.")] = None,
    vocabulary_size: Annotated[int | None, Option(min=1, help="Make a new vocabulary of this many tokens.")] = None,
    max_tokens: Annotated[int | None, Option(min=1, help="Train on a sample of this many tokens.")] = None,
    epochs: Annotated[float | None, Option(help="By default 1.")] = None,
    learning_rate: Annotated[float | None, Option(help="By default 1e-4.")] = None,
    batch_size: Annotated[int | None, Option(help="Windows for each process. By default 24.")] = None,
    seed: options.Seed = 0,
) -> None:
    """Train an encoder on unlabelled criteria, before it learns to tag. Run it again to resume."""
    from amendpp.entities import adapting
    from amendpp.entities.formats import read_documents

    quiet_libraries()
    loss = adapting.adapt(
        output,
        texts,
        encoder=encoder,
        without={document.trial for corpus in without or () for document in read_documents(corpus)},
        vocabulary_size=vocabulary_size,
        max_tokens=max_tokens,
        seed=seed,
        **given(epochs=epochs, learning_rate=learning_rate, batch_size=batch_size),
    )
    say(f"Saved to {output}, with a mean training loss of {loss:.3f}")


@app.command()
def train(
    corpus: Corpus,
    output: options.Checkpoint,
    encoder: Annotated[str, Option(help=_ENCODERS)] = "pubmedbert",
    recipe: RecipeName = Recipe.PAPER,
    fold: Annotated[int, Option(help="The fold to test on. The next one is for validation.")] = 0,
    folds: Folds = None,
    types: Types = None,
    added: Added = None,
    type_map: TypeMap = None,
    epochs: Epochs = None,
    learning_rate: LearningRate = None,
    batch_size: BatchSize = None,
    teacher: Annotated[str | None, Option(help="A tagger to learn from first, such as a larger one.")] = None,
    unlabelled: Annotated[Path | None, Option(help="A table or folder of trials for the teacher to label.")] = None,
    half: Annotated[bool, Option("--half", help="Store the weights in 16 bits.")] = False,
    notes: options.Notes = None,
    seed: options.Seed = 0,
) -> None:
    """Train a tagger and write it with its model card. Run it again to resume."""
    from amendpp.entities import training
    from amendpp.modeling.sharding import is_main_process

    quiet_libraries()
    chosen = _training(recipe, folds, types, added, type_map, epochs, learning_rate, batch_size, seed)
    chosen |= given(teacher=teacher, unlabelled=unlabelled)
    evaluations = training.train(output, corpus, encoder=encoder, fold=fold, half=half, notes=notes, **chosen)
    if is_main_process():
        for name, evaluation in evaluations.items():
            _print_scores(name, evaluation)
        say(f"Saved to {output}")


@app.command()
def evaluate(
    corpus: Corpus,
    model: options.Model = None,
    fold: Annotated[int | None, Option(help="By default the whole corpus, or fold 0 if --folds is given.")] = None,
    folds: Folds = None,
    types: Types = None,
    format: Format = Format.TABLE,
) -> None:
    """Measure a tagger on trials that it was not trained on."""
    from amendpp.entities import evaluating

    quiet_libraries()
    evaluation = evaluating.evaluate(corpus, model, fold=fold, folds=folds, types=_types(types))
    if format is Format.JSON:
        typer.echo(json.dumps(evaluation.to_dict(), indent=2))
    else:
        _print_scores(corpus.name, evaluation)


@app.command()
def cross_validate(
    corpus: Corpus,
    output: Annotated[Path, Option("--output", "-o", file_okay=False, help="The folder for the folds and tables.")],
    encoder: Annotated[list[str] | None, Option(help=f"{_ENCODERS} May be repeated; all six by default.")] = None,
    recipe: RecipeName = Recipe.PAPER,
    fold: Annotated[list[int] | None, Option(help="Run only this fold. May be repeated.")] = None,
    folds: Folds = None,
    types: Types = None,
    added: Added = None,
    type_map: TypeMap = None,
    epochs: Epochs = None,
    learning_rate: LearningRate = None,
    batch_size: BatchSize = None,
    seed: options.Seed = 0,
) -> None:
    """Compare encoders over ten folds, as in the paper's Tables 4 to 8. Run it again to resume or to add to them."""
    from amendpp.entities import crossvalidation

    quiet_libraries()
    chosen = _training(recipe, folds, types, added, type_map, epochs, learning_rate, batch_size, seed)
    typer.echo(
        crossvalidation.cross_validate(output, corpus, progress=say, **given(encoders=encoder, only=fold), **chosen)
    )


def _training(
    recipe: Recipe,
    folds: Path | None,
    types: str | None,
    added: list[Path] | None,
    type_map: str | None,
    epochs: float | None,
    learning_rate: float | None,
    batch_size: int | None,
    seed: int,
) -> dict[str, Any]:
    pairs = [pair.partition("=") for pair in (type_map or "").split(",") if pair.strip()]
    if any(not equals for _, equals, _ in pairs):
        raise InputError(f"--map takes pairs such as Modifier=Qualifier, not {shorten(type_map)}")
    names = {source.strip(): target.strip() for source, _, target in pairs}
    schedule = given(epochs=epochs, learning_rate=learning_rate, batch_size=batch_size, seed=seed)
    return schedule | given(recipe=recipe.value, folds=folds, types=_types(types), added=added, type_map=names)


def _types(listed: str | None) -> Any:
    return listed if listed in (None, "all") else (listed or "").replace(",", " ").split()


def _print_scores(title: str, evaluation: "Evaluation") -> None:
    flat, overall = evaluation.flat, evaluation.overall()
    scores = {name: (strict, flat["relaxed"][name]) for name, strict in flat["strict"].items()}
    scores |= {"With nested": overall["nested"], "On all types": overall["all_types"]}
    rows = [[name, *strict[:3], *relaxed[:3], strict.support] for name, (strict, relaxed) in scores.items()]
    print_table(title, ["", "Strict P", "R", "F1", "Relaxed P", "R", "F1", "Spans"], rows)
