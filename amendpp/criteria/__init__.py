"""Any layout of text to criteria with offsets. Every model and diff sees criteria through this package."""

from amendpp.criteria.parser import Criterion, parse_criteria
from amendpp.criteria.sameness import same_text
from amendpp.criteria.screening import check_criteria

__all__ = ["Criterion", "check_criteria", "parse_criteria", "same_text"]
