"""Metrics and their uncertainty."""

from amendpp.evaluation.metrics import Estimate, calibration_bins, score

__all__ = ["Estimate", "calibration_bins", "score"]
