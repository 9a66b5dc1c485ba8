"""Is an edit substantive? The local judge, the paper's LLM checks, and labels from people."""

from amendpp.labels.comparison import Change, Comparison, compare
from amendpp.labels.labelling import label
from amendpp.labels.llm import Endpoint

__all__ = ["Change", "Comparison", "Endpoint", "compare", "label"]
