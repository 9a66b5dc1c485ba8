"""An annotated corpus as a `datasets.Dataset`."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal

from datasets import Dataset, Features, List, Value

from amendpp.entities.formats import read_documents
from amendpp.entities.spans import Span, flatten
from amendpp.entities.types import ERROR_CATEGORIES, map_types
from amendpp.errors import InputError
from amendpp.files import StrPath

Types = Collection[str] | Literal["all"] | None

_SPANS = List({"start": Value("int32"), "end": Value("int32"), "type": Value("string"), "fragments": Value("int32")})
_FEATURES = Features(
    dict.fromkeys(("id", "trial", "text"), Value("string")) | dict.fromkeys(("entities", "dropped", "ignored"), _SPANS)
)
_MAX_MISMATCH_SHARE = 0.05
_LOG = logging.getLogger(__name__)


def load_corpus(path: StrPath, types: Types = None) -> Dataset:
    """Read a brat folder or zip, BIO/CoNLL files, or FRD's table.

    A span that does not match its text stays where its offsets put it, and is logged with its file and line. If more
    than one in twenty do not match, the offsets belong to another text, and the corpus is refused.

    Args:
        path: A file, folder or zip.
        types: The entity types to keep, or "all". By default, all but Chia's error categories.

    Returns:
        A row for each document: `id`, `trial`, `text`, the flat `entities`, those that flattening `dropped`, and the
        `ignored` spans of other types.
    """
    documents = list(read_documents(path))
    counts = Counter(span.type for document in documents for span in document.spans)
    if not counts:
        raise InputError(f"{path}: no annotated spans; expected brat (.ann and .txt), BIO/CoNLL or FRD files")
    mismatches = [message for document in documents for message in document.mismatches]
    if len(mismatches) > max(1, _MAX_MISMATCH_SHARE * counts.total()):
        raise InputError(
            f"{len(mismatches):,} of {counts.total():,} spans do not match their text, as happens when its line endings"
            f" or encoding change after annotation. The first is {mismatches[0]}"
        )
    for message in mismatches:
        _LOG.warning(message)

    kept = set(counts if types == "all" else counts.keys() - ERROR_CATEGORIES if types is None else types)
    if unknown := sorted(kept - counts.keys()):
        raise InputError(f"{path} has no type {unknown[0]!r}; it has {', '.join(sorted(counts))}")
    return dataset_of((*document[:4], kept) for document in documents)


def spans_in(row: Mapping[str, Any], *columns: str) -> list[Span]:
    """The spans in some of a row's `entities`, `dropped` and `ignored`."""
    return [Span(**span) for column in columns for span in row[column]]


def types_of(corpus: Dataset) -> list[str]:
    """The types that a corpus was loaded with."""
    return sorted(count_spans(corpus))


def count_spans(corpus: Dataset) -> dict[str, Counter[str]]:
    """For each type, commonest first: its `spans`, the `discontinuous` ones that were merged, and those `dropped`."""
    counts: dict[str, Counter[str]] = {}
    for column in ("entities", "dropped"):
        for spans in corpus[column][:]:
            for span in spans:
                own = counts.setdefault(span["type"], Counter())
                own["spans"] += 1
                own["discontinuous"] += span["fragments"] > 1
                own["dropped"] += column == "dropped"
    return dict(sorted(counts.items(), key=lambda pair: -pair[1]["spans"]))


def in_types_of(added: Dataset, target: Dataset, type_map: Mapping[str, str] | None = None) -> Dataset:
    """An added corpus with the types that it shares with `target`, under that one's names, flattened again."""
    names = map_types(types_of(added), types_of(target), type_map)
    if not names:
        raise InputError(
            f"the added corpus has no type in common with this one; map some of {', '.join(types_of(added))}"
        )

    def renamed(row: dict[str, Any]) -> set[Span]:
        return {
            span._replace(type=names[span.type]) for span in spans_in(row, "entities", "dropped") if span.type in names
        }

    return dataset_of((row["id"], row["trial"], row["text"], renamed(row), names.values()) for row in added)


def dataset_of(documents: Iterable[tuple[Any, ...]]) -> Dataset:
    """A corpus, from each document's id, trial, text, spans and the types to keep."""
    rows = []
    for name, trial, text, spans, types in documents:
        entities, dropped = flatten(span for span in spans if span.type in types)
        columns = {
            "entities": entities,
            "dropped": dropped,
            "ignored": [span for span in spans if span.type not in types],
        }
        rows.append(
            {"id": name, "trial": trial, "text": text}
            | {column: [span._asdict() for span in own] for column, own in columns.items()}
        )
    return Dataset.from_list(rows, features=_FEATURES)
