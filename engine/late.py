"""Exports that are imported on first use, so that a plain search does not pay for them."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def late_exports(package: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """A `__getattr__` for a package. `homes` maps each of its modules to the names that come from it."""
    modules = {name: module for module, names in homes.items() for name in names.split()}

    def export(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f".{modules[name]}", package), name)

    return export
