"""A hash of the code that a rule runs.

Snakemake does not notice a change in an imported module. With this hash among a rule's
parameters, it reruns the rule when the code's meaning changes, and not for a comment.
"""

import ast
import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# Most stages import these, but they decide only where a job runs and how it reports.
_WITHOUT_EFFECT = {
    f"balustrade.{name}"
    for name in ("compiled.cache", "devices", "errors", "experiment.jobs", "limits", "threads")
}
_READ_PAGE_SOURCES = ("page", "writing")
_PAGE_COMMENT = re.compile(r"^\s*(//.*|/\*.*\*/)\n", re.MULTILINE)


@cache
def fingerprint(script: Path) -> str:
    """The hash of a script and of all the library modules that it imports, however indirectly."""
    files = [script]
    for file in files:
        files += [module for module in _parse(file)[1] if module not in files]
    texts = [_parse(file)[0] for file in files]
    # The page sources that a module reads lie beside it.
    for folder in {file.parent for file in files if file.stem in _READ_PAGE_SOURCES}:
        sources = (path for path in folder.iterdir() if path.suffix in (".html", ".css", ".js"))
        texts += [_PAGE_COMMENT.sub("", path.read_text(encoding="utf-8")) for path in sources]
    return hashlib.sha256("".join(sorted(texts)).encode()).hexdigest()[:16]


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
