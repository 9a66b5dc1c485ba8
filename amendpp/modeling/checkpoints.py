"""What every checkpoint records about itself, under the `amendpp` key of its config."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig

from amendpp.errors import InputError
from amendpp.files import StrPath, check_format
from amendpp.modeling.sharding import is_main_process, processes

FORMAT_VERSION = 1


def record(config: PreTrainedConfig, *, trained_on: Iterable[str], **facts: Any) -> None:
    """Stamp a config with the format version, and add `trained_on` to the ids that its weights have seen."""
    ids = " ".join(
        sorted({*trained_ids(config), *map(_unspaced, trained_on)})
    )  # one string, so that config.json stays readable
    config.update({"amendpp": recorded(config) | facts | {"format_version": FORMAT_VERSION, "trained_on": ids}})


def recorded(config: PreTrainedConfig) -> dict[str, Any]:
    """What `record` wrote, which is nothing for a checkpoint from elsewhere."""
    facts: dict[str, Any] = getattr(config, "amendpp", None) or {}
    check_format("the checkpoint", facts.get("format_version", 0), FORMAT_VERSION)
    return facts


def trained_ids(config: PreTrainedConfig) -> set[str]:
    """The trials that a checkpoint was trained on."""
    return set(recorded(config).get("trained_on", "").split())


def check_unseen(config: PreTrainedConfig, nct_ids: Sequence[str], advice: str = "without --refit") -> None:
    """Refuse to measure a model on trials that it was trained on."""
    if seen := trained_ids(config).intersection(map(_unspaced, nct_ids)):
        raise InputError(
            f"the model was trained on {len(seen):,} of these {len(nct_ids):,} trials, such as {min(seen)}:"
            f" measure it on others, or train one without them ({advice})"
        )


def _unspaced(trial: str) -> str:
    return "_".join(trial.split())


def check_output(folder: StrPath) -> Path:
    """Refuse, before training starts, a place where saving would overwrite something other than our checkpoint."""
    path = Path(folder)
    config = path / "config.json"
    ours = config.is_file() and '"amendpp"' in config.read_text(encoding="utf-8", errors="replace")
    if path.is_file() or (not ours and any((path / name).exists() for name in ("config.json", "README.md"))):
        raise InputError(f"{folder} holds files that are not an amendpp checkpoint; choose another output folder")
    return path


def public_name(encoder: StrPath) -> str:
    """An encoder's name for a card or config: its Hub id, or its folder's last part and no more of the path."""
    return Path(encoder).resolve().name if Path(encoder).exists() else str(encoder)


def save(parts: Iterable[Any], card: str, folder: Path) -> None:
    """Write a model, and its tokenizer if any, with the card. `folder` changes only once all files are written."""
    if is_main_process():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".amendpp-") as scratch:
            for part in parts:
                part.save_pretrained(scratch)
            readme = Path(scratch, "README.md")
            readme.write_text(card, encoding="utf-8")
            files = sorted(Path(scratch).iterdir(), key=lambda path: path.name == "config.json")  # it marks the end
            for path in files:
                shutil.copymode(readme, path)  # safetensors writes files that only their owner can read
            for path in files:
                path.replace(folder / path.name)
    processes().wait_for_everyone()
