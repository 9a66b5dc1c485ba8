"""`python -m benchmarks.cases NAME TABLE DEVICE`: run one case of `interfaces`, and print its seconds for a trial.

Each case loads what it needs and warms up before the clock starts.
"""

import difflib
import json
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import amendpp
from benchmarks.timing import ENCODER, seconds

STOCK_SAMPLE = 24


def texts(table: Path) -> Iterator[str]:
    """Stream a table's criteria."""
    with table.open(encoding="utf-8") as lines:
        yield from (json.loads(line)["eligibility_criteria"] for line in lines)


def edited(text: str) -> str:
    """A later version: another number, and one more criterion."""
    return text.replace("18", "21", 1) + "\n- Receipt of a live vaccine within 30 days"


def each(table: Path, work: Callable[[Iterator[str]], Iterator[Any]]) -> float:
    """Seconds for a trial when `work` streams the whole table."""
    count = sum(1 for _ in texts(table))
    deque(work(islice(texts(table), 1)), maxlen=0)
    return seconds(lambda: deque(work(texts(table)), maxlen=0), repeats=5 if count == 1 else 1) / count


def stock(task: str, table: Path, device: str) -> float:
    """bert-base at its best batch size, on trials spread over the table. To tag, it is given whole texts or lines."""
    from transformers import pipeline

    listed = list(texts(table))
    sample = listed[:: max(1, len(listed) // STOCK_SAMPLE)][:STOCK_SAMPLE]
    if task == "text-classification":
        model, forms = pipeline(task, model=ENCODER, device=device, truncation=True), [(sample, 1), (sample, 8)]
    else:
        model = pipeline(task, model="dslim/bert-base-NER", device=device, aggregation_strategy="simple", stride=0)
        lines = [criterion.text for text in sample for criterion in amendpp.parse_criteria(text)]
        forms = [(sample, 1), (sample, 8), (lines, 1), (lines, 4)]
    model(sample[0])
    return min(seconds(partial(model, inputs, batch_size=size)) for inputs, size in forms) / len(sample)


def ours(task: str, table: Path, device: str) -> float:
    """One of our pipelines, on a generator."""
    from transformers import pipeline

    return each(table, pipeline(task, device=device))


def app(name: str, table: Path, device: str) -> float:
    """One request to a running app, as its page makes it."""
    import httpx

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/gradio_api/call/{name}"

    def request(text: str) -> None:
        fields = [text, "", "", ""] if name == "forecast" else [text, edited(text)]
        event = client.post(url, json={"data": fields}).json()["event_id"]
        if "Download the report" not in client.get(f"{url}/{event}").text:
            raise RuntimeError("the app gave no report")

    command = [sys.executable, "-u", "-m", "amendpp", "app", "--no-browser", f"--port={port}"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        httpx.Client(timeout=120, trust_env=False) as client,
    ):
        try:
            next(line for line in server.stdout if "http" in line)
            return each(table, partial(map, request))
        finally:
            server.terminate()


def dataset(name: str, table: Path, device: str) -> float:
    """Load the built dataset and read its criteria, once it is in the cache of `datasets`."""
    from datasets import load_dataset

    from amendpp.dataset.location import built_folder

    def load() -> int:
        splits = load_dataset(name or str(built_folder()), "amend_llm")
        return sum(len(split["eligibility_criteria"][:]) for split in splits.values())

    return seconds(load, repeats=5) / load()


def _word_diff(text: str) -> Any:
    return difflib.SequenceMatcher(None, text.split(), edited(text).split()).get_opcodes()


def _compare(text: str) -> Any:
    with suppress(amendpp.InputError):  # a few records are not in English
        return amendpp.compare(text, edited(text))


CASES: dict[str, Callable[[Path, str], float]] = {
    "stock text-classification": partial(stock, "text-classification"),
    "amendment-risk pipeline": partial(ours, "amendment-risk"),
    "app, forecast": partial(app, "forecast"),
    "stock token-classification": partial(stock, "token-classification"),
    "eligibility-ner pipeline": partial(ours, "eligibility-ner"),
    "difflib": lambda table, _: each(table, partial(map, _word_diff)),
    "compare": lambda table, _: each(table, partial(map, _compare)),
    "app, compare": partial(app, "compare"),
    "parse_criteria": lambda table, _: each(table, partial(map, amendpp.parse_criteria)),
    "load_dataset of the folder": partial(dataset, ""),
    "load_dataset of amendpp": partial(dataset, "amendpp"),
}

if __name__ == "__main__":
    print(CASES[sys.argv[1]](Path(sys.argv[2]), sys.argv[3]))
