"""Metrics and their uncertainty."""

from amendpp.evaluation.metrics import Estimate, calibration_bins, score
from amendpp.evaluation.significance import delong

__all__ = ["Estimate", "calibration_bins", "delong", "score"]
