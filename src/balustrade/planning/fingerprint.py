"""A hash of the code that a rule runs.

Snakemake does not notice a change in an imported module. With this hash in a job's stamp,
it reruns the rule when the code's meaning changes, and not for a comment.
"""

import ast
import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from platformdirs import user_cache_path

from balustrade.support.files import sha256
from balustrade.support.plugins import is_plugin

PACKAGE = Path(__file__).parents[1]
# Most stages import these, but they decide only where a job runs and how it reports.
_WITHOUT_EFFECT = {
    f"balustrade.{name}"
    for name in ("jobs.running", "support.devices", "support.errors", "support.threads")
}
_PAGE_SOURCES = ".html", ".css", ".js", ".md"
_PAGE_COMMENT = re.compile(r"^\s*(//.*|/\*.*\*/)\n", re.MULTILINE)


@cache
def fingerprint(script: Path) -> str:
    """Return the hash of a script and of all the library modules that it imports, however deep."""
    return _hash(map(_meaning, code_files(script)))


@cache
def code_files(script: Path) -> list[Path]:
    files = _with_imports(script, _library_file)
    # The sources of a page lie beside the module that writes it.
    for folder in {file.parent for file in files if file.stem == "page"}:
        files += (path for path in folder.iterdir() if path.suffix in _PAGE_SOURCES)
    return files


def _meaning(file: Path) -> str:
    if file.suffix in _PAGE_SOURCES:
        return _PAGE_COMMENT.sub("", file.read_text(encoding="utf-8"))
    return _parse(file)[0]


def plugin_fingerprints(names: Iterable[str]) -> dict[str, str]:
    """Return a hash for each `module:name` among the names. Its module has been imported.

    It covers the module, and what that imports from its own package or from the current folder.
    """
    modules = {name: sys.modules[name.partition(":")[0]] for name in names if is_plugin(name)}
    return {name: _plugin_fingerprint(module) for name, module in modules.items()}


def _plugin_fingerprint(module: ModuleType) -> str:
    file = Path(module.__file__ or "")
    if file.suffix != ".py":  # compiled code
        return sha256(file)[:16] if file.is_file() else ""
    package = module.__name__.partition(".")[0]
    depth = module.__name__.count(".") + (1 if file.stem == "__init__" else 0)

    def find(importer: Path, name: str) -> Path | None:
        bare = name.lstrip(".")
        if dots := len(name) - len(bare):
            return _module_file(importer.parents[dots - 1], bare)
        own_package = name.partition(".")[0] == package
        return _module_file(file.parents[depth] if own_package else Path.cwd(), name)

    return _hash(_parse(each)[0] for each in _with_imports(file, find))


def _library_file(_: Path, name: str) -> Path | None:
    return _library_module(name)


@cache
def _library_module(name: str) -> Path | None:
    if name in _WITHOUT_EFFECT or not name.startswith("balustrade."):
        return None
    return _module_file(PACKAGE, name.removeprefix("balustrade."))


def _module_file(root: Path, name: str) -> Path | None:
    stem = root.joinpath(*name.split("."))
    return next(filter(Path.is_file, [stem / "__init__.py", Path(f"{stem}.py")]), None)


def _with_imports(start: Path, find: Callable[[Path, str], Path | None]) -> list[Path]:
    """Return a file and those that it imports. `find` gives the file for an importer and a name."""
    files = [start]
    for file in files:
        for name in _parse(file)[1]:
            if (found := find(file, name)) and found not in files:
                files.append(found)
    return files


def _hash(texts: Iterable[str]) -> str:
    return hashlib.sha256("".join(sorted(texts)).encode()).hexdigest()[:16]


@cache
def _parse(file: Path) -> tuple[str, set[str]]:
    """Return the hash of a file's meaning, and what it imports.

    Parsing the library takes most of a second, so each answer is kept in the user's cache.
    """
    source = file.read_bytes()
    memory = _memories() / hashlib.sha256(source).hexdigest()
    with suppress(OSError, ValueError):  # not known yet, or half written
        meaning, names = json.loads(memory.read_bytes())
        return meaning, set(names)
    code, names = _without_layout(source)
    with suppress(OSError):
        memory.parent.mkdir(parents=True, exist_ok=True)
        memory.write_text(json.dumps([_hash([code]), sorted(names)]))
    return _hash([code]), names


@cache
def _memories() -> Path:
    return user_cache_path("balustrade") / "code" / _hash([sys.version, sha256(__file__)])


def _without_layout(source: bytes) -> tuple[str, set[str]]:
    """Return code without comments, docstrings or layout, and what it imports."""
    tree, names = ast.parse(source), set()
    for block in _blocks(tree):
        block[:] = [node for node in block if not _is_docstring(node)]
        for node in block:
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                prefix = f"{module}." if node.module else module
                names |= {module, *(prefix + alias.name for alias in node.names)}
    return ast.unparse(tree), names


def _blocks(node: ast.AST) -> Iterator[list[ast.AST]]:
    """Yield every list of statements. Passing over the expressions saves most of the time."""
    for field in "body", "orelse", "finalbody", "handlers", "cases":
        if block := getattr(node, field, None):
            yield block
            for child in block:
                yield from _blocks(child)


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
