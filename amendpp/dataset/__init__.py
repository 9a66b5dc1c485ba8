"""Histories to the AMEND and AMEND_LLM datasets."""

from amendpp.dataset.building import build

__all__ = ["build"]
