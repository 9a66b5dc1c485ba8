"""A dataset on disk: Parquet files and a card, in the standard layout that `load_dataset` and the Hub read.

A file's name holds a hash of its content. `datasets` keys its cache on the card, so a rebuild is never served stale,
and replacing the card switches from the old files to the new in one step.
"""

import hashlib
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock
from huggingface_hub import metadata_load

from amendpp.dataset.figures import draw_rates
from amendpp.dataset.rows import FEATURES
from amendpp.dataset.summary import Summary
from amendpp.errors import InputError
from amendpp.files import check_format, replacing
from amendpp.hub.cards import render_card
from amendpp.records.assignments import SPLITS

FORMAT_VERSION = 1
_FORMAT_KEY = "amendpp_format_version"
_CARD = Path(__file__).with_name("card.md")
_ROW_GROUP = 1000


def write_folder(
    rows: Iterable[tuple[str, str, dict[str, Any]]], folder: Path, summary: Summary, *, fictional: bool = False
) -> None:
    """Stream `(config, split, row)` into `folder`, and count them in `summary`. The first config is the default."""
    if (folder / "README.md").exists() and not is_built(folder):
        raise InputError(f"{folder} holds a README.md that amendpp did not write; choose an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for abandoned in [*folder.glob(".amendpp-*"), *folder.glob("amend*/.amendpp-*")]:  # by a build that was killed
            shutil.rmtree(abandoned)
        paths = _write_data(rows, folder, summary)
        _switch_to(paths, folder, summary, fictional=fictional)


def _write_data(
    rows: Iterable[tuple[str, str, dict[str, Any]]], folder: Path, summary: Summary
) -> dict[tuple[str, str], Path]:
    with tempfile.TemporaryDirectory(dir=folder, prefix=".amendpp-") as scratch:
        with ExitStack() as stack:
            shards: dict[tuple[str, str], _Shard] = {}
            for config, split, row in rows:
                if (config, split) not in shards:
                    shards[config, split] = _Shard(Path(scratch, f"{config}-{split}"))
                    stack.callback(shards[config, split].close)
                shards[config, split].add(row)
                summary.add(config, split, row)
        return {(config, split): shard.move_to(folder / config, split) for (config, split), shard in shards.items()}


def _switch_to(paths: dict[tuple[str, str], Path], folder: Path, summary: Summary, *, fictional: bool) -> None:
    configs = list(dict.fromkeys(config for config, _ in paths))
    metadata = {
        "pretty_name": "AMEND++",
        "language": ["en"],
        "task_categories": ["text-classification"],
        _FORMAT_KEY: FORMAT_VERSION,
        "configs": [_config_entry(config, paths, default=config == configs[0]) for config in configs],
    }
    for config in () if fictional else configs:
        with replacing(folder / config / "rates.png") as figure:
            draw_rates(summary, config, figure)
    with replacing(folder / "README.md") as card:
        text = render_card(_CARD, metadata, summary=summary, configs=configs, fictional=fictional)
        card.write_text(text, encoding="utf-8")
    for config in configs:
        for stale in {*(folder / config).glob(f"*-{'[0-9a-f]' * 16}.parquet")} - {*paths.values()}:
            stale.unlink()


def is_built(folder: Path) -> bool:
    """Whether `folder` holds a dataset that amendpp wrote."""
    card = folder / "README.md"
    version = (metadata_load(card) or {}).get(_FORMAT_KEY) if card.is_file() else None
    check_format(f"the dataset in {folder}", version or 0, FORMAT_VERSION)
    return version is not None


def _config_entry(config: str, paths: dict[tuple[str, str], Path], *, default: bool) -> dict[str, Any]:
    files = [
        {"split": split, "path": f"{config}/{paths[config, split].name}"}
        for split in SPLITS
        if (config, split) in paths
    ]
    return {"config_name": config, "default": default, "data_files": files}


class _Shard:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[dict[str, Any]] = []
        self.writer = pq.ParquetWriter(path, FEATURES.arrow_schema, compression="zstd")

    def add(self, row: dict[str, Any]) -> None:
        if len(self.rows) == _ROW_GROUP:
            self._flush()
        self.rows.append(row)

    def close(self) -> None:
        with self.writer:
            self._flush()

    def move_to(self, folder: Path, split: str) -> Path:
        with self.path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
        folder.mkdir(exist_ok=True)
        return self.path.replace(folder / f"{split}-{digest}.parquet")

    def _flush(self) -> None:
        self.writer.write_table(pa.Table.from_pylist(self.rows, schema=self.writer.schema))
        self.rows = []
