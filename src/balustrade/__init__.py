"""Constituency trees from a Transformer encoder's attention, after Mareček and Rosa (2019).

The names in `__all__` are the public library. They load on first use, so that importing the
package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from balustrade.attention.arrays import import_arrays
    from balustrade.attention.attending import attend
    from balustrade.attention.npz import import_attention
    from balustrade.errors import BalustradeError
    from balustrade.experiment.packaged import snakefile
    from balustrade.induction.extraction import extract
    from balustrade.nmt.translating import translate
    from balustrade.report.explorer.writing import explore
    from balustrade.scoring.evaluation import evaluate
    from balustrade.scoring.selection import select
    from balustrade.syntax.treebank import read_trees

__version__ = "0.1.0"
__all__ = [
    "BalustradeError",
    "attend",
    "evaluate",
    "explore",
    "extract",
    "import_arrays",
    "import_attention",
    "read_trees",
    "select",
    "snakefile",
    "translate",
]

_MODULES = {
    "BalustradeError": "errors",
    "attend": "attention.attending",
    "evaluate": "scoring.evaluation",
    "explore": "report.explorer.writing",
    "extract": "induction.extraction",
    "import_arrays": "attention.arrays",
    "import_attention": "attention.npz",
    "read_trees": "syntax.treebank",
    "select": "scoring.selection",
    "snakefile": "experiment.packaged",
    "translate": "nmt.translating",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'balustrade' has no attribute {name!r}")
    return getattr(import_module(f"balustrade.{_MODULES[name]}"), name)
