"""Train and evaluate forecasters on a built dataset."""

from amendpp.experiments.evaluating import evaluate
from amendpp.experiments.training import train

__all__ = ["evaluate", "train"]
