"""Our names in `datasets` and `transformers`, and every patch of another library.

Neither library has a plugin hook, and importing them takes seconds. So `install` only watches for their import.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_NAME = "amendpp"


def install() -> None:
    """Register with each library now if it is loaded, and otherwise as soon as it is."""
    hooks = {"datasets": _alias_dataset, "transformers.pipelines": _register_pipelines}
    for name, hook in list(hooks.items()):
        if name in sys.modules:
            del hooks[name]
            hook()
    if hooks:
        sys.meta_path.insert(0, _AfterImport(hooks))


class _AfterImport(MetaPathFinder):
    def __init__(self, hooks: dict[str, Callable[[], None]]) -> None:
        self.hooks = hooks

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in self.hooks else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        # The hook is spent when the module runs, not when it is found: transformers only probes for datasets.
        def execute_then_hook(module: ModuleType) -> None:
            execute(module)
            if hook := self.hooks.pop(name, None):
                hook()

        spec.loader.exec_module = execute_then_hook  # type: ignore[method-assign]
        return spec


def _register_pipelines() -> None:
    # Each module registers itself on its last line. Importing a name from it here would be circular whenever it is
    # the one that imports transformers.
    import_module("amendpp.risk.pipeline")
    import_module("amendpp.entities.pipeline")


def _alias_dataset() -> None:
    """Make `load_dataset("amendpp", ...)` load the built folder.

    Loading scripts no longer run, and the Hub has no names without an owner. Delete this if `datasets` gains aliases.
    """
    import datasets

    def locate(config: str | None) -> str:
        return str(import_module("amendpp.dataset.location").locate(config))

    def load_dataset_builder(original: Any, path: str, name: str | None = None, *args: Any, **kwargs: Any) -> Any:
        return original(locate(name) if path == _NAME else path, name, *args, **kwargs)

    def dataset_module_factory(original: Any, path: str, *args: Any, **kwargs: Any) -> Any:
        return original(locate(None) if path == _NAME else path, *args, **kwargs)

    def get_dataset_config_names(original: Any, path: str, *args: Any, **kwargs: Any) -> Any:
        if path != _NAME:
            return original(path, *args, **kwargs)
        try:
            return [*original(locate(None), *args, **kwargs), "demo"]
        except import_module("amendpp.dataset.location").NotBuiltError:
            return ["demo"]

    for wrapper in (load_dataset_builder, dataset_module_factory, get_dataset_config_names):
        for module in (datasets, datasets.load, datasets.inspect):
            if original := getattr(module, wrapper.__name__, None):
                setattr(module, wrapper.__name__, functools.wraps(original)(functools.partial(wrapper, original)))
