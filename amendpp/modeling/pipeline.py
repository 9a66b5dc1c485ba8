"""The base of our pipelines: any collection in, results out in the same order."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

from transformers import Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from amendpp.errors import InputError, shorten
from amendpp.files import StrPath
from amendpp.modeling.encoders import check_device
from amendpp.records import values
from amendpp.records.drafts import UnreadableDraftError

_BATCHES_PER_SORT = 16


def draft_id(given: Any) -> str | None:
    """The id of one input, if it has one."""
    return values.identifier(given.get("nct_id") if isinstance(given, Mapping) else getattr(given, "draft_id", None))


def criteria_row(given: Any) -> Mapping[str, Any]:
    """One input as a dict that has `eligibility_criteria`."""
    if isinstance(given, UnreadableDraftError):
        raise given
    if not isinstance(given, str | Mapping):
        raise InputError(f"expected criteria as text or in a dict, not {type(given).__name__}")
    row = {"eligibility_criteria": given} if isinstance(given, str) else given
    if "eligibility_criteria" not in row:
        raise InputError(f"no eligibility_criteria among the keys {shorten(', '.join(map(str, row)))}")
    return row


class BatchPipeline(Pipeline):
    """A pipeline that batches by length and survives bad rows.

    A subclass has `preprocess` return something with a length, and `_forward` return a list with an output for each of
    the `items` that it is given.
    """

    _load_processor = False
    _load_image_processor = False
    _load_video_processor = False
    _load_feature_extractor = False
    _load_tokenizer = None

    default_batch_size = 64
    task_name: ClassVar[str]
    default_model: ClassVar[Path]
    option_names: ClassVar[tuple[str, ...]]
    """The keyword arguments of `preprocess`."""

    @classmethod
    def register(cls, model_class: type) -> None:
        """Make `pipeline(cls.task_name)` load this class."""
        default: Any = {"model": (str(cls.default_model), None)}
        PIPELINE_REGISTRY.register_pipeline(cls.task_name, cls, pt_model=model_class, default=default, type="text")
        # With this, saving would copy our code and a local path into the checkpoint, and loading need remote code.
        del cls._registered_impl

    @classmethod
    def from_pretrained(cls, model: StrPath | None = None, **kwargs: Any) -> Self:
        """Load a checkpoint folder or Hub repository, or the bundled model. Options are those of `pipeline`."""
        from transformers import pipeline

        if device := kwargs.get("device"):
            check_device(device)
        try:
            loaded: Self = pipeline(cls.task_name, model=str(model or cls.default_model), pipeline_class=cls, **kwargs)
        except InputError:
            raise
        except (OSError, RuntimeError, ValueError) as error:
            cause = shorten(error, 200) if Path(model or "").exists() else "no such folder, nor a repository in reach"
            raise InputError(f"cannot load the model {str(model)!r}: {cause}") from None
        return loaded

    def __call__(self, inputs: Any, *, batch_size: int | None = None, **options: Any) -> Any:
        """Run on one input or many.

        Returns:
            One result for a string or dict, a list for a list, `Dataset` or `DataFrame`, and a generator for anything
            else that iterates. Among many, an input that cannot be used has a result with an `error`.

        Raises:
            InputError: If a single input cannot be used.
        """
        if unknown := sorted(options.keys() - {*self.option_names}):
            raise InputError(f"{unknown[0]!r} is not an option; there are batch_size, {', '.join(self.option_names)}")
        options = self._preprocess_params | self._sanitize_parameters(**options)[0]
        size = self._batch_size if batch_size is None else batch_size
        if size is not None and size < 1:
            raise InputError(f"batch_size must be 1 or more, not {size}")
        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable):
            return self._run([self.preprocess(inputs, **options)])[0]
        if hasattr(inputs, "iterrows") and hasattr(inputs, "to_dict"):  # a DataFrame iterates over its column names
            inputs = inputs.to_dict("records")
        results = self._stream(iter(inputs), size or self.default_batch_size, options)
        return list(results) if isinstance(inputs, Sized) else results

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        """`pipeline` also passes on options that were meant for loading."""
        return {name: options[name] for name in self.option_names if name in options}, {}, {}

    def _stream(self, inputs: Iterator[Any], batch_size: int, options: dict[str, Any]) -> Iterator[Any]:
        while chunk := list(islice(inputs, batch_size * _BATCHES_PER_SORT)):
            results, items = {}, {}
            for position, given in enumerate(chunk):
                try:
                    items[position] = self.preprocess(given, **options)
                except InputError as error:
                    results[position] = {"id": draft_id(given), "error": str(error)}
            by_length = iter(sorted(items, key=lambda position: len(items[position])))
            while batch := list(islice(by_length, batch_size)):
                results.update(zip(batch, self._run([items[position] for position in batch]), strict=True))
            yield from (results[position] for position in range(len(chunk)))

    def _run(self, items: list[Any]) -> list[Any]:
        outputs = self.forward({"items": items})
        return [self.postprocess(pair) for pair in zip(items, outputs, strict=True)]
