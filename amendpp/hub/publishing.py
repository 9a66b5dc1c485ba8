"""Publish a built dataset or a checkpoint to the Hugging Face Hub."""

from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, metadata_load

from amendpp.errors import InputError, shorten
from amendpp.files import StrPath

MODEL_PLACEHOLDER = "path/to/this/model"
"""Stands in a card's snippet for the repository, which is known only on publishing."""
_MODEL_FILES = ("config.json", "*.safetensors", "*.safetensors.index.json", "tokenizer*.json", "vocab.*", "merges.txt")
_DATA_FILE = f"amend*/*-{'[0-9a-f]' * 16}.parquet"


def push(folder: StrPath, repo_id: str, *, public: bool = False) -> str:
    """Upload `folder` in one commit, and return the repository's URL.

    Only the card and the files that make up the dataset or model are sent, whatever else lies in the folder. With
    `public` the repository becomes public. Without it a new one is private, and one that is public is refused.
    """
    folder = Path(folder)
    repo_type, files = _contents(folder)
    api = HfApi()
    try:
        url = api.create_repo(repo_id, repo_type=repo_type, private=not public, exist_ok=True)
        remote: Any = api.repo_info(url.repo_id, repo_type=repo_type)
        if remote.private is False and not public:
            raise InputError("it is public; pass --public to publish there")
        card = (folder / "README.md").read_text(encoding="utf-8").replace(MODEL_PLACEHOLDER, url.repo_id)
        outdated = [file.rfilename for file in remote.siblings or () if Path(file.rfilename).match(_DATA_FILE)]
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            CommitOperationAdd("README.md", card.encode()),
            *(CommitOperationAdd(name, folder / name) for name in files),
            *(CommitOperationDelete(name) for name in outdated if name not in files),
        ]
        api.create_commit(url.repo_id, operations, repo_type=repo_type, commit_message=f"Publish the {repo_type}")
        if public and remote.private:
            api.update_repo_settings(url.repo_id, private=False, repo_type=repo_type)
    except Exception as error:  # the Hub client's errors share no base class
        raise InputError(f"cannot push to {repo_id}: {shorten(error, 300)}") from error
    return str(url)


def _contents(folder: Path) -> tuple[str, list[str]]:
    if not (folder / "README.md").is_file():
        raise InputError(f"{folder} has no card: make a dataset with `amendpp build`, or a model with `amendpp train`")
    if (folder / "config.json").is_file():
        return "model", sorted({file.name for pattern in _MODEL_FILES for file in folder.glob(pattern)})
    metadata = metadata_load(folder / "README.md") or {}
    if "amendpp_format_version" not in metadata:
        raise InputError(f"{folder} is neither a built dataset nor a checkpoint")
    data = [entry["path"] for config in metadata["configs"] for entry in config["data_files"]]
    return "dataset", data + [file.relative_to(folder).as_posix() for file in folder.glob("amend*/rates.png")]
