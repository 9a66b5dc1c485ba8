"""Load any encoder by name or folder, and choose how to run it on this hardware."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from amendpp.errors import InputError, shorten
from amendpp.files import StrPath

DEFAULT_ENCODER = "dmis-lab/biobert-base-cased-v1.1"
"""The paper's backbone."""


def load_encoder(model_class: Any, name: StrPath, **settings: Any) -> tuple[Any, Any]:
    """A model in fp32 and its tokenizer. Of `settings`, those that the architecture has go into its config."""
    with _loading(name):
        config = AutoConfig.from_pretrained(name)
        config.update({key: value for key, value in settings.items() if hasattr(config, key)})
        model = model_class.from_pretrained(name, config=config, dtype=torch.float32)
    return model, load_tokenizer(name)


def load_tokenizer(name: StrPath) -> Any:
    """An encoder's tokenizer."""
    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(name)
    if tokenizer.pad_token_id is None:
        raise InputError(f"{name} has no padding token and no mask token to train with; choose an encoder such as BERT")
    return tokenizer


@contextmanager
def _loading(name: StrPath) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot load the encoder {str(name)!r}: {shorten(error, 200)}") from None


def settings_of(encoder: Any) -> dict[str, Any]:
    """An encoder's config as plain values, for the config of a model that holds it. No path is among them."""
    left_out = ("_name_or_path", "amendpp", "dtype")
    return {name: value for name, value in encoder.config.to_dict().items() if name not in left_out}


def encoder_from(settings: dict[str, Any] | None) -> Any:
    """An untrained encoder, from its `settings_of`."""
    return AutoModel.from_config(AutoConfig.for_model(**settings or {}))


def window_length(config: Any, tokenizer: Any, asked: int | None) -> int:
    """The most tokens in one window: `asked`, or the model's limit."""
    # RoBERTa and Longformer count their positions from the padding token's id.
    offset = 2 if config.model_type in ("roberta", "xlm-roberta", "longformer", "mpnet") else 0
    limit = int(min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512) - offset))
    if asked is not None and not 8 <= asked <= limit:
        raise InputError(f"max_length must be from 8 to this model's {limit}, not {asked}")
    return asked or limit


def best_device() -> torch.device:
    """This process's accelerator, or the CPU."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return (
        torch.device(accelerator.type, torch.accelerator.current_device_index()) if accelerator else torch.device("cpu")
    )


def check_device(device: Any) -> None:
    """Refuse a device that this machine lacks."""
    try:
        torch.empty(0, device="cpu" if device == -1 else device)
    except (AssertionError, RuntimeError, ImportError) as error:  # a build without CUDA asserts
        raise InputError(f"cannot use the device {str(device)!r}: {shorten(error, 100)}") from None


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16. Where it is only emulated, it is several times slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return bool(capabilities.get("amx_bf16") or capabilities.get("avx512_bf16"))


def fast_precision(device: torch.device) -> AbstractContextManager[Any]:
    """Run in bf16 where that is faster."""
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=has_fast_bf16(device))
