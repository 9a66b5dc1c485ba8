"""Each feature through each interface, on one trial, a thousand and 50,000, beside its baseline.

Every figure is from a process of its own. Commands are timed whole, with their start.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.cases import edited
from benchmarks.timing import python, sample_texts

SIZES = (1, 1_000, 50_000)
PATIENCE = float(os.environ.get("BENCH_PATIENCE", "inf"))
"""A case is skipped if the size before says that it would take more seconds than this."""

# The first of each is the baseline. A list is a command's arguments.
_FEATURES = {
    "forecast": ["stock text-classification", "amendment-risk pipeline", ["predict"], "app, forecast"],
    "tag": ["stock token-classification", "eligibility-ner pipeline", ["entities", "tag"]],
    "diff": ["difflib", "compare", "app, compare"],
    "parse": ["parse_criteria"],
    "load": ["load_dataset of the folder", "load_dataset of amendpp"],
}


def run(data: Path, device: str) -> None:
    """Milliseconds for a trial, the baseline's time over that, and peak memory."""
    before: dict[str, float] = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "trials.jsonl")
            python("-m", "benchmarks.interfaces", data, size, table)
            python("-m", "amendpp", "import", table.with_name("histories.jsonl"), home=folder)
            python("-m", "amendpp", "build", home=folder)
            for feature, cases in _FEATURES.items():
                baseline = None
                for case in cases:
                    name = case if isinstance(case, str) else f"amendpp {' '.join(case)}"
                    if name.startswith("app") and size > 1:  # it takes one draft at a time
                        continue
                    if size > 1_000 and not name.startswith("stock") and before[name] * size > PATIENCE:
                        print(f"{size:,}, {feature}, {name}: skipped")
                        continue
                    before[name], megabytes = _measure(case, table, size, device)
                    baseline = baseline or before[name]
                    figures = f"{1000 * before[name]:.3g} ms, {baseline / before[name]:.3g}x, {megabytes:,.0f} MB"
                    print(f"{size:,}, {feature}, {name}: {figures}", flush=True)


def _measure(case: str | list[str], table: Path, size: int, device: str) -> tuple[float, float]:
    if isinstance(case, str):
        done = python("-m", "benchmarks.cases", case, table, device, home=table.parent)
        return float(done.printed.split()[-1]), done.megabytes
    options = ["--device", device, "--output", table.with_name("results.jsonl")]
    done = python("-m", "amendpp", *case, table, *options, home=table.parent, may_refuse=True)
    return done.seconds / size, done.megabytes


def _write_tables(data: Path, size: int, table: Path) -> None:
    """The trials, and histories in which a fifth of them are edited. A single trial is one of median length."""
    texts = sample_texts(data, max(size, 999))
    texts = texts if size > 1 else [sorted(texts, key=len)[499]]
    rows = [{"nct_id": f"NCT{number:08}", "eligibility_criteria": text} for number, text in enumerate(texts)]
    table.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    with table.with_name("histories.jsonl").open("w", encoding="utf-8") as stream:
        for number, row in enumerate(rows):
            later = {} if number % 5 else {"eligibility_criteria": edited(row["eligibility_criteria"])}
            for version in (row | {"date": "2015-01-01"}, row | later | {"date": "2020-01-01"}):
                stream.write(json.dumps(version | {"overall_status": "RECRUITING"}) + "\n")


if __name__ == "__main__":
    _write_tables(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
