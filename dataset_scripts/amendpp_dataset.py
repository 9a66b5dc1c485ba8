"""The AMEND++ loading script: a `datasets` builder over the generator that `amendpp build` uses.

`load_dataset` no longer runs scripts, so make the builder yourself:

    builder = AmendPlusPlus(config_name="amend_llm", labels="labels.csv", splits="splits.csv")
    builder.download_and_prepare()
    dataset = builder.as_dataset()
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar
from uuid import uuid4

import datasets

from amendpp.dataset.rows import CONFIGS, FEATURES, generate_rows
from amendpp.dataset.selection import Recipe, select
from amendpp.records.assignments import SPLITS
from amendpp.registry import Store


@dataclass
class AmendConfig(datasets.BuilderConfig):
    """`labels` and `splits` are as for `amendpp build`."""

    labels: str | None = None
    splits: str | None = None

    def create_config_id(self, *args: Any, **kwargs: Any) -> str:
        """A new id each time: the store may have changed, so an earlier run's cache must not be served."""
        return f"{self.name}-{uuid4().hex}"


class AmendPlusPlus(datasets.GeneratorBasedBuilder):
    """The trials in the store of `AMENDPP_HOME`."""

    BUILDER_CONFIG_CLASS = AmendConfig
    BUILDER_CONFIGS: ClassVar = [AmendConfig(name=name) for name in CONFIGS]
    DEFAULT_CONFIG_NAME = CONFIGS[0]

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=FEATURES)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        recipe = Recipe(labels=self.config.labels, splits=self.config.splits)
        with Store() as store:
            chosen = select(store, recipe).splits
        sides = {name: {nct_id: side for nct_id, side in chosen.items() if side == name} for name in SPLITS}
        return [
            datasets.SplitGenerator(name, {"recipe": recipe, "splits": side}) for name, side in sides.items() if side
        ]

    def _generate_examples(self, recipe: Recipe, splits: dict[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
        with Store() as store:
            for config, _, row in generate_rows(store, recipe, splits):
                if config == self.config.name:
                    yield row["nct_id"], row
