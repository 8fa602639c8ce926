"""Loads what a user names as `module:name`, such as a method or a protocol of their own."""

import pkgutil
import sys
from collections.abc import Collection
from pathlib import Path

from balustrade.support.errors import BalustradeError, first_line


def is_plugin(name: str) -> bool:
    return ":" in name


def load_plugin(what: str, name: str, built_in: Collection[str]) -> object:
    """Import the object that `name` stands for. As with `python -m`, the current folder counts."""
    if not is_plugin(name):
        raise BalustradeError(
            f"unknown {what} {name!r}; choose from: {', '.join(built_in)}, "
            "or name your own as module:function"
        )
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:  # importing runs the user's code
        raise BalustradeError(
            f"the {what} {name!r} cannot be loaded ({type(error).__name__}: {first_line(error)}). "
            "Write it as module:function, for a module that is installed or in the current folder."
        ) from None


def plugin_name(function: object) -> str:
    """Return `module:function`, for a function that was given as an object."""
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return f"{function.__module__}:{name}"
