"""Puts off work on a library until something imports it, since importing transformers takes seconds."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


def when_imported(name: str, action: Callable[[], object]) -> None:
    """Runs `action` right after the top-level package `name` is imported, or now if it has been."""
    if name in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, ImportWatcher(name, action))


class ImportWatcher:
    """Lets the other finders find the package, and adds the action to its loader.

    It stays until the package has run, since libraries also look a package up only to see if it is installed.
    """

    def __init__(self, name: str, action: Callable[[], object]) -> None:
        self.name, self.action = name, action

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != self.name:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_act(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name and self in sys.meta_path:  # one loader may serve many modules
                sys.meta_path.remove(self)
                self.action()

        spec.loader.exec_module = execute_and_act  # type: ignore[method-assign]
        return spec
