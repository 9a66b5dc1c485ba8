"""`import`, `label` and `build` at the paper's size and at a tenth of it."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.timing import python

SIZES = (16_200, 162_000)


def run(data: Path, device: str) -> None:
    """Time for each trial and peak memory of each command, on the cohort replicated under new ids."""
    per_trial: dict[str, list[float]] = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "histories.parquet")
            _replicate(data / "registry" / "histories.parquet", size, table)
            for arguments in (["import", str(table)], ["label"], ["build"]):
                elapsed, peak, _ = python("-m", "amendpp", *arguments, home=folder)
                per_trial.setdefault(arguments[0], []).append(elapsed / size)
                print(f"{size:,} trials, {arguments[0]}: {elapsed:.0f} s, {peak:,.0f} MB", flush=True)
    for command, (small, large) in per_trial.items():
        print(f"{command}: a trial takes {large / small:.2f} times as long at full size")


def _replicate(source: Path, size: int, target: Path) -> None:
    table = pq.read_table(source)
    number = pc.dictionary_encode(table["nct_id"].combine_chunks()).indices.to_numpy()
    trials = number.max() + 1
    with pq.ParquetWriter(target, table.schema) as writer:
        for start in range(0, size, trials):
            # The last copy is spread over the cohort, whose trials differ in length from one end to the other.
            kept = number * 7919 % trials < size - start
            ids = pa.array([f"NCT{start + own:08}" for own in number], table.schema.field("nct_id").type)
            writer.write_table(table.set_column(0, "nct_id", ids).filter(kept))
