"""Constituency trees from a Transformer encoder's attention, after Mareček and Rosa (2019).

The names in `__all__` are the public library. They load on first use, so that importing the
package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from balustrade.api.ablate import ablate
    from balustrade.api.analyse import evaluate, extract, select
    from balustrade.api.attend import attend
    from balustrade.api.compare import compare
    from balustrade.api.explore import explore
    from balustrade.api.fit import fit
    from balustrade.api.imports import import_arrays, import_attention, open_dump
    from balustrade.api.parse import parse
    from balustrade.api.translate import translate
    from balustrade.induction.methods import Method
    from balustrade.induction.protocols import Protocol
    from balustrade.launch.packaged import snakefile
    from balustrade.launch.report import report
    from balustrade.support.errors import BalustradeError
    from balustrade.treebanks.reading import read_trees

__version__ = "0.1.0"
__all__ = [
    "BalustradeError",
    "Method",
    "Protocol",
    "ablate",
    "attend",
    "compare",
    "evaluate",
    "explore",
    "extract",
    "fit",
    "import_arrays",
    "import_attention",
    "open_dump",
    "parse",
    "read_trees",
    "report",
    "select",
    "snakefile",
    "translate",
]

_MODULES = {
    "BalustradeError": "support.errors",
    "Method": "induction.methods",
    "Protocol": "induction.protocols",
    "ablate": "api.ablate",
    "attend": "api.attend",
    "compare": "api.compare",
    "evaluate": "api.analyse",
    "explore": "api.explore",
    "extract": "api.analyse",
    "fit": "api.fit",
    "import_arrays": "api.imports",
    "import_attention": "api.imports",
    "open_dump": "api.imports",
    "parse": "api.parse",
    "read_trees": "treebanks.reading",
    "report": "launch.report",
    "select": "api.analyse",
    "snakefile": "launch.packaged",
    "translate": "api.translate",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'balustrade' has no attribute {name!r}")
    return getattr(import_module(f"balustrade.{_MODULES[name]}"), name)
