"""What the benchmarks share."""

import time
from collections.abc import Callable
from pathlib import Path

import pyarrow.parquet as pq

ENCODER = "google-bert/bert-base-cased"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The fastest of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def sample_texts(cohort: Path, count: int) -> list[str]:
    """Criteria spread evenly over the unlabelled trials, which no model was tuned on."""
    texts = pq.read_table(cohort / "singles.parquet", columns=["eligibility_criteria"])[0].to_pylist()
    return texts[:: len(texts) // count][:count]
