"""Trials and their versions, and a reader for each kind of file that holds them."""

from amendpp.records.drafts import read_drafts
from amendpp.records.history import History
from amendpp.records.types import Trial, Version
from amendpp.records.versions import read_versions

__all__ = ["History", "Trial", "Version", "read_drafts", "read_versions"]
