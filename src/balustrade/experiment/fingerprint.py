"""A hash of the code that a rule runs.

Snakemake does not notice a change in an imported module. With this hash among a rule's
parameters, it reruns the rule when the code's meaning changes, and not for a comment.
"""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# Most stages import these, but they decide only where a job runs and how it reports.
_WITHOUT_EFFECT = {"balustrade.devices", "balustrade.errors", "balustrade.experiment.jobs"}


@cache
def fingerprint(script: Path) -> str:
    """The hash of a script and of all the library modules that it imports, however indirectly."""
    files = [script]
    for file in files:
        files += [module for module in _parse(file)[1] if module not in files]
    return hashlib.sha256("".join(sorted(_parse(f)[0] for f in files)).encode()).hexdigest()[:16]


@cache
def _parse(file: Path) -> tuple[str, list[Path]]:
    """A file's code without comments, docstrings or layout, and the modules that it imports."""
    tree = _WithoutDocstrings().visit(ast.parse(file.read_bytes()))
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    ours = (name.split(".") for name in names - _WITHOUT_EFFECT if name.startswith("balustrade."))
    paths = (PACKAGE.joinpath(*parts[1:]).with_suffix(".py") for parts in ours)
    return ast.unparse(tree), [path for path in paths if path.is_file()]


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
