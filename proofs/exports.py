"""Public names that load their module on first use, so that a command pays only for what it runs."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import Any


def load(package: str, places: Mapping[str, str], name: str, display: str) -> Any:
    """The value at `places[name]`, given as `module` or `module:attribute`. `display` adds Jupyter's methods."""
    if name not in places:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    module, _, attribute = places[name].partition(":")
    value = getattr(import_module(module), attribute or name)
    import_module(display).enable()
    return value
