"""Tells Snakemake of the changes that dates do not show: in settings, code and the user's files.

A job that ends leaves a stamp, which is a hash of those three. Each job has the file `NOW` among
its inputs. That file is newer than any result, but is marked `ancient` while the job's stamp holds.
"""

import ast
import hashlib
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from platformdirs import user_cache_path
from pydantic_core import to_json

from balustrade.support.files import StrPath, sha256, write_lines, writing
from balustrade.support.plugins import is_plugin

# `snakemake -n` gives this name as the reason to run a job.
NOW = ".snakemake/balustrade/settings-code-or-files"
# In nanoseconds. Some file systems keep no finer dates.
_SECOND = 10**9

Content = str | dict[str, str] | None
"""A file's SHA-256; or that of each file in a folder, by its path in there; or None for neither."""

# Losing this folder costs only time.
_CHECKSUM_CACHE = Path(".snakemake/balustrade/checksums")
_LARGE_BYTES = 1_000_000
# Some file systems keep dates in whole seconds, so a file this new could change unnoticed.
_SETTLING_SECONDS = 2

PACKAGE = Path(__file__).parents[1]
# Most scripts import these, but they decide only where a job runs and how it reports.
_WITHOUT_EFFECT = {
    f"balustrade.{name}"
    for name in ("pipeline.jobs", "support.devices", "support.errors", "support.threads")
}
_PAGE_SOURCES = ".html", ".css", ".js", ".md"
_PAGE_COMMENT = re.compile(r"^\s*(//.*|/\*.*\*/)\n", re.MULTILINE)


def renew_now(results: str) -> None:
    """Make `NOW` newer than every file in the folder `results`.

    Snakemake fails a job whose input is dated ahead of the clock. So results that are dated ahead
    are dated back to just before now. Their order stays, since it says what is out of date.
    """
    dated: dict[int, list[Path]] = {}
    for path in Path(results).rglob("*"):
        with suppress(FileNotFoundError):  # another run is at work
            dated.setdefault(path.lstat().st_mtime_ns, []).append(path)
    write_lines(NOW, [str(time.time_ns())])  # Snakemake overlooks a new date with an old content
    later = Path(NOW).stat().st_mtime_ns  # by the file system's clock, which may not be ours
    for date in sorted(dated, reverse=True):
        if date < later:
            break
        later -= _SECOND
        for path in dated[date]:
            with writing(path), suppress(FileNotFoundError):
                os.utime(path, ns=(later, later), follow_symlinks=False)


@dataclass(frozen=True)
class Job:
    """All that decides a job's result, but for its code. Equal jobs give equal results."""

    inputs: dict[str, object]
    settings: dict[str, Any]
    users_files: tuple[str, ...]


@dataclass(frozen=True)
class Stamp:
    """It holds no `Path`: Snakemake pickles it, and one from Python 3.13 does not open in 3.11."""

    file: str
    value: str
    job: Job
    code: str | None
    """The hash of the code."""
    code_files: tuple[str, ...]

    @classmethod
    def of(cls, log: str, job: Job, script: Path | None) -> Self:
        """Return the stamp of the job that has this log. Without a script, code does not count."""
        contents = {path: _readable_content(path) for path in job.users_files}
        code, files = (fingerprint(script), code_files(script)) if script else (None, [])
        deciding = to_json([[job.inputs, job.settings], contents, code], fallback=repr)
        file = Path(log).parents[1] / "provenance/stamps" / Path(log).stem
        return cls(str(file), hashlib.sha256(deciding).hexdigest(), job, code, (*map(str, files),))

    def holds(self) -> bool:
        """Tell whether the job ended with this stamp, and its output folders lack no file."""
        if not (file := Path(self.file)).is_file():
            return False
        value, *made = file.read_text(encoding="utf-8", errors="replace").split("\n")
        lost = (path for path in map(Path, made) if path.parent.is_dir() and not path.exists())
        return value == self.value and not any(lost)

    def write(self, outputs: Iterable[str]) -> None:
        made = (str(file) for output in outputs for file in files_in(Path(output)))
        write_lines(self.file, [self.value, *made])


def _readable_content(path: str) -> object:
    try:
        return content_of(path)
    except OSError:  # so the job runs, and says what is wrong
        return None


def content_of(path: StrPath) -> Content:
    """Return the checksums of a file or a folder. Hidden files in a folder do not count."""
    path = Path(path)
    if path.is_dir():
        return {str(file.relative_to(path)): _checksum(file) for file in files_in(path)}
    return _checksum(path) if path.is_file() else None


def files_in(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, folder.rglob("[!.]*")))


def _checksum(path: Path) -> str:
    """Return a file's SHA-256. That of a large file is cached, so that it is read only once."""
    status = path.stat()
    if status.st_size < _LARGE_BYTES or time.time() - status.st_ctime < _SETTLING_SECONDS:
        return sha256(path)
    # Any write moves ctime, and no program can set it back.
    state = ascii((str(path), status.st_size, status.st_ctime_ns, status.st_ino))
    cached = _CHECKSUM_CACHE / hashlib.sha256(state.encode()).hexdigest()
    if cached.is_file():
        return cached.read_text().strip()
    checksum = sha256(path)
    with suppress(OSError):  # a folder that we may only read
        write_lines(cached, [checksum])
    return checksum


@cache
def fingerprint(script: Path) -> str:
    """Return the hash of a script and of all the library modules that it imports, however deep.

    Comments, docstrings and layout do not count.
    """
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
    cached = _code_cache() / hashlib.sha256(source).hexdigest()
    with suppress(OSError, ValueError):  # not known yet, or half written
        meaning, names = json.loads(cached.read_bytes())
        return meaning, set(names)
    code, names = _without_layout(source)
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_text(json.dumps([_hash([code]), sorted(names)]))
    return _hash([code]), names


@cache
def _code_cache() -> Path:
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
