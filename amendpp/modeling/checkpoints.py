"""What every checkpoint records about itself, under the `amendpp` key of its config."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig

from amendpp.errors import InputError
from amendpp.files import StrPath, check_format

FORMAT_VERSION = 1


def record(config: PreTrainedConfig, *, trained_on: Iterable[str], **facts: Any) -> None:
    """Stamp a config with the format version, and add `trained_on` to the ids that its weights have seen."""
    ids = " ".join(sorted({*trained_ids(config), *trained_on}))  # one string, so that config.json stays readable
    config.update({"amendpp": recorded(config) | facts | {"format_version": FORMAT_VERSION, "trained_on": ids}})


def recorded(config: PreTrainedConfig) -> dict[str, Any]:
    """What `record` wrote, which is nothing for a checkpoint from elsewhere."""
    facts: dict[str, Any] = getattr(config, "amendpp", None) or {}
    check_format("the checkpoint", facts.get("format_version", 0), FORMAT_VERSION)
    return facts


def trained_ids(config: PreTrainedConfig) -> set[str]:
    """The trials that a checkpoint was trained on."""
    return set(recorded(config).get("trained_on", "").split())


def check_output(folder: StrPath) -> Path:
    """Refuse, before training starts, a place where saving would overwrite something other than our checkpoint."""
    path = Path(folder)
    config = path / "config.json"
    ours = config.is_file() and '"amendpp"' in config.read_text(encoding="utf-8", errors="replace")
    if path.is_file() or (not ours and any((path / name).exists() for name in ("config.json", "README.md"))):
        raise InputError(f"{folder} holds files that are not an amendpp checkpoint; choose another output folder")
    return path


def save(savable: Any, card: str, folder: Path) -> None:
    """Write a model or pipeline with its card. Nothing in `folder` changes until all files are written."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".amendpp-") as scratch:
        savable.save_pretrained(scratch)
        readme = Path(scratch, "README.md")
        readme.write_text(card, encoding="utf-8")
        for path in list(Path(scratch).iterdir()):
            shutil.copymode(readme, path)  # safetensors writes files that only their owner can read
        for path in list(Path(scratch).iterdir()):
            path.replace(folder / path.name)
