"""`amendpp entities tag`."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Annotated, Any, TextIO

from typer import Option

from amendpp.cli import options
from amendpp.cli.batches import Results, Views, format_of, read_batch, write_batch
from amendpp.cli.output import printable, quiet_libraries


def tag(
    inputs: options.Inputs,
    model: options.Model = None,
    nested: Annotated[bool, Option("--nested", help="Also list the entities within others.")] = False,
    format: options.BatchFormat = None,
    output: options.Output = None,
    device: options.Device = None,
    base_url: options.BaseUrl = None,
) -> None:
    """Find the entities in criteria. The text never leaves this machine."""
    chosen = format_of(output, format)
    drafts, alone = read_batch(inputs, base_url)

    from amendpp.entities.pipeline import EntityTagger
    from amendpp.modeling.pipeline import draft_id
    from amendpp.modeling.sharding import processes

    quiet_libraries()
    tagger = EntityTagger.from_pretrained(model, device=device or processes().device, nested=nested)

    def named(share: Iterable[Any]) -> Iterator[dict[str, Any]]:
        read, kept = tee(share)
        for result, draft in zip(tagger(read), kept, strict=True):
            yield result if isinstance(result, dict) else {"id": draft_id(draft), "entities": result}

    write_batch(named, drafts, Views(_write_table, _write_csv), chosen, output, inputs, alone=alone)


def _write_table(results: Results, stream: TextIO) -> None:
    for result in results:
        stream.write(printable(result["id"] + (f"  error: {result['error']}" if "error" in result else "")) + "\n")
        for entity in result.get("entities", ()):
            place, word = f"{entity['start']}-{entity['end']}", " ".join(entity["word"].split())
            indent = "  " * entity.get("nested", 0)
            line = f"{place:>13}  {entity['score']:.2f}  {entity['entity_group']:<16}{indent}{word}"
            stream.write(printable(line) + "\n")


def _write_csv(results: Results, stream: TextIO) -> None:
    from amendpp.records.writing import write_csv

    rows = (result | entity for result in results for entity in result.get("entities") or [{}])
    write_csv(rows, ("id", "entity_group", "word", "start", "end", "score", "nested", "error"), stream)
