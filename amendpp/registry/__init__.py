"""The store of record histories, and the ways into it."""

from amendpp.registry.importing import import_files
from amendpp.registry.store import Store

__all__ = ["Store", "import_files"]
