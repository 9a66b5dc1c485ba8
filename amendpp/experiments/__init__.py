"""Train and evaluate forecasters on a built dataset, and reproduce the paper's tables."""

from amendpp.experiments.evaluating import evaluate
from amendpp.experiments.reproducing import reproduce
from amendpp.experiments.training import train

__all__ = ["evaluate", "reproduce", "train"]
