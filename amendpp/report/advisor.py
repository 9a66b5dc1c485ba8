"""A forecast with all its evidence: reasons, counts, precedents and entities."""

import logging
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from amendpp.dataset.location import NotBuiltError
from amendpp.entities.pipeline import EntityTagger
from amendpp.errors import InputError
from amendpp.risk.pipeline import AmendmentClassifier

if TYPE_CHECKING:
    from amendpp.risk.precedents import Precedents


class Advisor:
    """Explains a classifier's forecasts. Each criterion gains `entities` and, if a dataset is built, `precedents`."""

    def __init__(self, classifier: AmendmentClassifier | None = None) -> None:
        self.classifier = classifier or AmendmentClassifier()

    def __call__(self, drafts: Iterable[Any]) -> Iterator[dict[str, Any]]:
        """The result of each draft, in order. The offsets of an entity index its criterion's `text`."""
        for result in self.classifier(iter(drafts), explain=True):
            criteria = result.get("criteria", [])
            if criteria:
                tagged = self._tagger.tagger.tag_criteria([criterion["text"] for criterion in criteria])
                for criterion, spans in zip(criteria, tagged, strict=True):
                    criterion["entities"] = [
                        {"entity_group": span.type, "start": span.start, "end": span.end} for span in spans
                    ]
            if criteria and self._precedents:
                for criterion, found in zip(criteria, self._precedents.find(criteria, result["id"]), strict=True):
                    criterion["precedents"] = found
            yield result

    @cached_property
    def _tagger(self) -> EntityTagger:
        return EntityTagger.from_pretrained(device=self.classifier.device)

    @cached_property
    def _precedents(self) -> "Precedents | None":
        from amendpp.risk.precedents import Precedents

        try:
            return Precedents()
        except InputError as error:
            if os.environ.get("AMENDPP_DATASET") or not isinstance(error, NotBuiltError):
                logging.getLogger(__name__).warning("no precedents: %s", error)
            return None
