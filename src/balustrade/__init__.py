"""Constituency trees from a Transformer encoder's attention, after Mareček and Rosa (2019).

The names in `__all__` are the public library. They load on first use, so that importing the
package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from balustrade.attention.npz import import_attention
    from balustrade.errors import BalustradeError
    from balustrade.induction.extraction import extract
    from balustrade.scoring.evaluation import evaluate
    from balustrade.scoring.selection import select

__version__ = "0.1.0"
__all__ = ["BalustradeError", "evaluate", "extract", "import_attention", "select"]

_MODULES = {
    "BalustradeError": "errors",
    "evaluate": "scoring.evaluation",
    "extract": "induction.extraction",
    "import_attention": "attention.npz",
    "select": "scoring.selection",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'balustrade' has no attribute {name!r}")
    return getattr(import_module(f"balustrade.{_MODULES[name]}"), name)
