"""Change-aware masked language modelling: mask most of what a later version changed, and little of the rest."""

from amendpp.camlm.collator import CAMLMDataCollator
from amendpp.camlm.pairs import pretraining_rows

__all__ = ["CAMLMDataCollator", "pretraining_rows"]
