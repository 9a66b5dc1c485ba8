"""A forecaster's model card. Every figure in it comes from the run, and no training text does."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset
from transformers import PreTrainedModel

from amendpp.evaluation.metrics import NAMES, bands
from amendpp.experiments.evaluating import Evaluation
from amendpp.hub.cards import render_card
from amendpp.modeling.checkpoints import recorded

_METADATA = {
    "language": ["en"],
    "library_name": "amendpp",
    "pipeline_tag": "text-classification",
    "tags": ["clinical-trials", "eligibility-criteria", "amendment-risk"],
}
_BANDS = ("Up to a year", "Up to four years", "Beyond four years")


def forecaster_card(model: PreTrainedModel, rows: Dataset, evaluations: dict[str, Evaluation], **context: Any) -> str:
    """The card of a model that was trained on `rows`."""
    labels, band = np.array(rows["label"][:]), bands(rows["follow_up_days"][:])
    facts = recorded(model.config)
    years = [date.year for date in rows["first_seen"][:]]
    return render_card(
        Path(__file__).with_name("card.md"),
        # An encoder's weights stay under the licence of its base model.
        _METADATA if "training" in facts else _METADATA | {"license": "apache-2.0"},
        evaluations=evaluations,
        metrics={key: name for key, name in NAMES.items() if all(key in one.metrics for one in evaluations.values())},
        trials=len(rows),
        years=(min(years), max(years)),
        complete=sum(rows["complete_history"][:]),
        follow_up=[
            (_BANDS[number], int((band == number).sum()), labels[band == number].mean()) for number in np.unique(band)
        ],
        label_sources=Counter(rows["label_source"][:]).most_common(),
        libraries={name: version(name) for name in ("transformers", "torch", "scikit-learn")},
        **{"training": None, "pretraining": None} | facts | context,
    )
