"""Work shared among the processes of `accelerate launch` or `torchrun`."""

import atexit
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import gather_object

_CHUNK = 2048


def processes() -> PartialState:
    """The launched processes. Without `cpu`, those on a machine with no accelerator would not find each other."""
    return PartialState(cpu=not torch.accelerator.is_available())


@atexit.register
def _leave_process_group() -> None:
    """A process that exits while gloo's threads run may abort, and the launcher then kills the others."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def is_main_process() -> bool:
    """Whether this is the process that writes."""
    return int(os.environ.get("RANK", 0)) == 0


def sharded(function: Callable[[list[Any]], Iterable[Any]], items: Iterable[Any]) -> Iterator[Any]:
    """Stream `function` over `items`, a share in each process. Every process gets every result, in order.

    For example `sharded(AmendmentClassifier(device=processes().device), rows)`.
    """
    state, remaining = processes(), iter(items)
    while chunk := list(islice(remaining, _CHUNK)):
        share = chunk[state.process_index :: state.num_processes]
        shares = gather_object([list(function(share)) if share else []])
        yield from (shares[at % len(shares)][at // len(shares)] for at in range(len(chunk)))
