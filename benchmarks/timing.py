"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ENCODER = "google-bert/bert-base-cased"


class Process(NamedTuple):
    """What a finished Python process took, and what it printed."""

    seconds: float
    megabytes: float
    printed: str


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The fastest of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: object, home: Path | str | None = None, may_refuse: bool = False) -> Process:
    """Run a fresh interpreter. Its peak memory is never below this one's, so call it before loading a model."""
    environment = os.environ | ({"AMENDPP_HOME": str(home), "HF_DATASETS_CACHE": f"{home}/cache"} if home else {})
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status and not (may_refuse and "of the inputs could not be scored" in printed):
        raise RuntimeError(f"{command} failed: {printed[-2000:]}")
    return Process(time.perf_counter() - start, usage.ru_maxrss / 1024, printed)


def sample_texts(data: Path, count: int) -> list[str]:
    """Criteria spread evenly over the unlabelled trials, which no forecaster or judge was tuned on."""
    import pyarrow.parquet as pq

    texts = pq.read_table(data / "registry" / "singles.parquet", columns=["eligibility_criteria"])[0].to_pylist()
    return texts[:: len(texts) // count][:count]
