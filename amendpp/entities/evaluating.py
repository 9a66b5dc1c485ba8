"""Measure a tagger on annotated documents."""

from typing import Any, NamedTuple

from datasets import Dataset

from amendpp.entities.corpus import Types, load_corpus, spans_in, types_of
from amendpp.entities.folds import assign_folds, split_corpus
from amendpp.entities.pipeline import EntityTagger
from amendpp.entities.scoring import OVERALL, Score, Scores, score_spans
from amendpp.entities.spans import flatten
from amendpp.entities.tagger import Tagger
from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.modeling.checkpoints import check_unseen


class Evaluation(NamedTuple):
    """How well a tagger did.

    Attributes:
        flat: Against the flattened entities, as in the paper.
        nested: Its flat and nested entities, against the spans before flattening.
        all_types: Its flat entities, against the spans of every type flattened together. Those of types that it was
            not trained on, such as Chia's error categories, are all misses, and hide the entities within them.
    """

    flat: Scores
    nested: Scores
    all_types: Scores

    def overall(self) -> dict[str, tuple[Score, Score]]:
        """The strict and the relaxed score of each of the three."""
        return {name: (own["strict"][OVERALL], own["relaxed"][OVERALL]) for name, own in self._asdict().items()}

    def to_dict(self) -> dict[str, Any]:
        """For JSON."""
        return {
            view: {mode: {name: score._asdict() for name, score in own.items()} for mode, own in scores.items()}
            for view, scores in self._asdict().items()
        }


def evaluate(
    corpus: StrPath,
    model: StrPath | None = None,
    *,
    fold: int | None = None,
    folds: StrPath | None = None,
    types: Types = None,
) -> Evaluation:
    """Measure a checkpoint, or the bundled tagger, on trials that it has not seen.

    Args:
        corpus: What `load_corpus` reads.
        model: A checkpoint folder or Hub repository.
        fold: Measure on this fold alone. By default the whole corpus, or fold 0 if `folds` is given.
        folds: A file that gives each trial's fold.
        types: As in `load_corpus`.
    """
    documents = load_corpus(corpus, types)
    if fold is not None or folds is not None:
        documents = split_corpus(documents, assign_folds(documents["trial"][:], folds), fold or 0)["test"]
    tagger = EntityTagger.from_pretrained(model).tagger
    check_unseen(
        tagger.model.config, sorted(set(documents["trial"][:])), "--folds and --fold must be those of its training"
    )
    if not set(tagger.types) & set(types_of(documents)):
        raise InputError(f"the corpus has none of the tagger's types: {', '.join(tagger.types)}")
    return measure(tagger, documents)


def measure(tagger: Tagger, documents: Dataset) -> Evaluation:
    """Tag the documents, and score the result."""
    rows = documents.to_list()
    candidates = tagger.candidates([tagger.read(row["text"]) for row in rows])
    flat, nested = (
        [[found.span for found in tagger.choose(own, nested=asked)] for own in candidates] for asked in (False, True)
    )
    return Evaluation(
        score_spans((spans_in(row, "entities") for row in rows), flat),
        score_spans((spans_in(row, "entities", "dropped") for row in rows), nested),
        score_spans((flatten(spans_in(row, "entities", "dropped", "ignored"))[0] for row in rows), flat),
    )
