"""Reads a treebank: finds its files and tells their format, or takes trees from memory."""

import glob
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any

from balustrade.support.errors import BalustradeError
from balustrade.support.files import STANDARD_STREAM, StrPath
from balustrade.support.text import NotTextError, peek, read_texts
from balustrade.treebanks.bracket_nodes import NUMBER, SGML
from balustrade.treebanks.bracket_styles import DialectError
from balustrade.treebanks.brackets import read_brackets
from balustrade.treebanks.conll import MALT_ROW, NAMED_COLUMNS, SKIPPED, WORD_ROW, read_conll
from balustrade.treebanks.discontinuous import read_export, read_tiger
from balustrade.treebanks.display import DisplayableTree, escape, escape_label
from balustrade.treebanks.reference import Reference, part_named, read_json_lines

log = logging.getLogger(__name__)

# How many trees and words were found. The commands show this, though it is no warning.
sizes = logging.getLogger("balustrade.sizes")


# A file with one of these in its name is meant to hold trees, so it is read or refused.
_TREE_SUFFIXES = {
    *(".mrg", ".ptb", ".penn", ".parse", ".tree", ".trees", ".bracket", ".brackets", ".psd"),
    *(".fid", ".export", ".negra", ".discbracket", ".conll", ".conllu", ".conllx", ".conllup"),
    ".dp",
}
_COMPRESSION = re.compile(r"\.(gz|xz|bz2|zst)$")
_EXPORT = re.compile(r"\s*#(BOS\s+\S|BOT\s+[A-Z]|FORMAT\s+\d)")
# Blank lines, and the comments that say nothing about the format.
_IGNORED = rf"(?!{_EXPORT.pattern}|{NAMED_COLUMNS.pattern}|{SKIPPED.pattern})\s*($|#|%%|\*x\*)"
_TREE_START = re.compile(rf"{SGML}(?:{NUMBER})?\(")
_TREE_LINE = re.compile(rf"{_TREE_START.pattern}(.*\)|[\s(]*\S*)\s*(<[^<>]*>\s*)*$")
_TIGER = re.compile(r"<(graph|subcorpus|terminals|annotation)\b")

_NOT_TREES = re.compile(r"\.[^.]|__MACOSX|(readme|licen[cs]e)\b", re.IGNORECASE)
# Where a repository of Universal Dependencies keeps its sources, which hold the same trees again.
_SOURCES = "not-to-release"
_NAMES_SHOWN = 10
# The characters that stand for words which a licence withholds.
_MASKS = "_█⛔"

Reader = Callable[[Iterable[str], str], Iterator[Reference]]


class Treebank:
    """The trees in files, archives, folders or globs, read as they are needed.

    Failed parses, and sentences whose words are withheld, keep their places without words.
    """

    def __init__(self, *paths: StrPath, encoding: str = "utf-8") -> None:
        self._name, self._encoding = ", ".join(map(str, paths)), encoding
        self._files: list[Path] = []
        for path in paths:
            files, others = _find(path)
            self._files += files
            _note_passed_over(str(path), others)
        levels = zip(*(file.absolute().parts for file in self._files), strict=False)
        self._shared_folders = len([*takewhile(lambda names: len({*names}) == 1, levels)])
        self._logged: set[str] = set()
        self.kind = "annotated"
        """Turns to `projected` once dependency trees have been read."""

    def __iter__(self) -> Iterator[Reference]:
        count = words = 0
        trees = (tree for file in self._files for tree in self._read(file))
        try:
            for tree in _skip_withheld(trees, self._name):
                count, words = count + 1, words + len(tree.words)
                yield tree
        except GeneratorExit:  # the reader has seen enough
            self._log_size(f"read the first {_size(count, words)}")
            raise
        if not count:
            raise BalustradeError(f"{self._name}: holds no trees")
        self._log_size(f"found {_size(count, words)}")

    def _log_size(self, size: str) -> None:
        """Log the size once, however often the trees are read."""
        if size not in self._logged:
            self._logged.add(size)
            sizes.info("%s: %s", self._name, size)

    def _read(self, file: Path) -> Iterator[Reference]:
        others: set[str] | None = None
        for name, lines in read_texts(file, self._encoding, _may_hold_trees):
            if name != str(file):  # a member of an archive
                others = _other_members(file) if others is None else others
                if name in others:
                    continue
            reader, lines = open_trees(lines, name)
            if reader is read_conll:
                self.kind = "projected"
            part = part_named(self._own_name(file) + name.removeprefix(str(file)))
            for tree in reader(lines, name):
                yield replace(tree, part=part) if part else tree

    def _own_name(self, file: Path) -> str:
        """Return what is left of its path without the folders that all the files share."""
        return "/".join(file.absolute().parts[self._shared_folders :])


def read_trees(*paths: StrPath, encoding: str = "utf-8") -> Iterator[Reference]:
    """Yield the trees of files, archives, folders or globs. A failed parse has no words."""
    return iter(Treebank(*paths, encoding=encoding))


def treebank_files(path: StrPath) -> list[Path]:
    """Return the files with trees that `path` stands for, by name."""
    files, others = _find(path)
    _note_once(str(path), tuple(others))
    return files


def _size(trees: int, words: int) -> str:
    return f"{trees:,} tree{'s' * (trees != 1)} and {words:,} word{'s' * (words != 1)}"


def _find(path: StrPath) -> tuple[list[Path], list[str]]:
    """Return the files to read, and the names of those that hold no trees."""
    given = Path(path).expanduser()
    if given.is_dir():
        inside = (file for file in given.rglob("*") if file.is_file())
        names = {file: file.relative_to(given) for file in inside}
        names = {file: name for file, name in names.items() if _may_hold_trees(name)}
    elif given.exists() or str(path) == STANDARD_STREAM:
        return [given], []
    else:
        matches = glob.glob(str(given), recursive=True)  # noqa: PTH207 (the pattern may be absolute)
        names = {file: Path(file.name) for file in map(Path, matches) if file.is_file()}
    if not names:
        raise BalustradeError(f"{path}: no such file, and no files in or matching it")
    found = sorted(names)
    files = [file for file in found if _SOURCES not in names[file].parts and _has_trees(file)]
    if not files:  # reading them will say what is wrong
        return found, []
    return files, [str(names[file]) for file in sorted({*found} - {*files})]


def _may_hold_trees(path: StrPath) -> bool:
    """Whether a path in a folder or an archive is no hidden file, README or licence."""
    return not any(map(_NOT_TREES.match, PurePath(path).parts))


def _has_trees(file: Path) -> bool:
    return is_named_as_trees(file.name) or any(found for _, found in _survey(file))


def _other_members(archive: Path) -> set[str]:
    """Return the names of an archive's members that hold no trees, if there are others that do."""
    members = dict(_survey(archive))
    if not any(members.values()):
        return set()
    others = [name for name, has_trees in members.items() if not has_trees]
    _note_passed_over(str(archive), [name.removeprefix(f"{archive}:") for name in others])
    return set(others)


def _survey(file: Path) -> Iterator[tuple[str, bool]]:
    """Yield the name of the file, or of each member of an archive, and whether it holds trees."""
    # Latin-1 reads any bytes, so that trees in an unexpected encoding are not passed over.
    for name, lines in read_texts(file, "latin-1", _may_hold_trees):
        try:
            in_sources = name != str(file) and f"/{_SOURCES}/" in name
            yield name, not in_sources and (is_named_as_trees(name) or _holds_trees(lines))
        except NotTextError:
            yield name, False


def _note_passed_over(place: str, names: Sequence[str]) -> None:
    if names:
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        shown = ", ".join(names[:_NAMES_SHOWN])
        log.warning("%s: passed over what is not part of the treebank: %s%s", place, shown, more)


# The workflow asks for a treebank's files many times.
_note_once = cache(_note_passed_over)


def open_trees(lines: Iterable[str], name: str) -> tuple[Reader, Iterator[str]]:
    """Tell a text's format from its first lines. Return its reader, and the whole text."""
    start, lines = peek(lines, _IGNORED)
    if reader := _reader(start):
        return reader, lines
    first = next(line for line in start if not SKIPPED.match(line))
    number = next(number for number, line in enumerate(lines, 1) if line == first)
    raise BalustradeError(
        f"{name}, line {number}: {first[:40]!r} starts no bracketed tree, CoNLL sentence, "
        "NEGRA export, TIGER-XML or JSON line"
    )


def _reader(start: Sequence[str]) -> Reader | None:
    content = [line for line in start if not SKIPPED.match(line)]
    if not content:
        return read_conll if start else read_brackets
    first = content[0]
    if _EXPORT.match(first):
        return read_export
    if NAMED_COLUMNS.match(first) or _is_conll_row(first):
        return read_conll
    if first.lstrip().startswith("<"):
        if any(map(_TIGER.search, content)) or not any(map(_TREE_START.match, content)):
            return read_tiger
        return read_brackets
    # A sentence's number may have a line of its own.
    if _TREE_START.match(" ".join(content[:2])):
        return read_brackets
    if re.match(WORD_ROW, first):
        return read_conll
    return read_json_lines if first.lstrip().startswith("{") else None


def _is_conll_row(line: str) -> bool:
    """Whether a line has a word's number and its head's, even if the word is a bracket."""
    if MALT_ROW.match(line) and not _TREE_LINE.match(line):
        return True
    fields = line.split("\t")
    if len(fields) < 8 and not line.rstrip().endswith(")"):
        fields = line.split()
    has_head = any(field.strip().isdecimal() for field in fields[6:10])
    return bool(re.match(WORD_ROW, line)) and len(fields) >= 8 and has_head


def is_named_as_trees(name: str) -> bool:
    return PurePath(_COMPRESSION.sub("", name)).suffix.lower() in _TREE_SUFFIXES


def _holds_trees(lines: Iterable[str]) -> bool:
    """Return whether a text is a treebank, if perhaps a damaged one."""
    start, _ = peek(lines, _IGNORED)
    if not start:
        return False
    if any(map(_TIGER.search, start)) or any(map(_EXPORT.match, start)):
        return True
    content = [line for line in start if not re.fullmatch(SGML, line)]
    if 2 * sum(map(_is_line_of_tree, content)) > len(content):
        return True
    return _starts_with_tree(start)


def _is_line_of_tree(line: str) -> bool:
    is_json = line.lstrip().startswith("{") and '"spans"' in line
    is_conll = _is_conll_row(line) or NAMED_COLUMNS.match(line) or SKIPPED.match(line)
    return bool(is_json or is_conll or _TREE_LINE.match(line))


def _starts_with_tree(start: Sequence[str]) -> bool:
    if NAMED_COLUMNS.match(start[0]):
        return True
    if _reader(start) is not read_brackets:
        return False
    # The first lines may end inside a tree, so close it.
    depth = sum(line.count("(") - line.count(")") for line in start)
    closing = [" word" + ")" * depth] if depth > 0 else []
    try:
        return any(tree.words for tree in read_brackets([*start, *closing], ""))
    except BalustradeError as error:
        return isinstance(error.__cause__, DialectError)


def _skip_withheld(trees: Iterable[Reference], name: str) -> Iterator[Reference]:
    """Yield the trees, with a failed parse in place of each one whose words are withheld."""
    count, has_words, withheld = 0, False, False
    for tree in trees:
        masked = bool(tree.words) and not any(word.strip(_MASKS) for word in tree.words)
        has_words |= bool(tree.words) and not masked
        # Amid real text, a line of underscores is one word, or is tagged as punctuation.
        is_rule = len(tree.words) == 1 or len(tree.tagged or ()) == len(tree.words)
        withheld = masked and (withheld or not is_rule)
        count += withheld
        yield Reference([], []) if withheld else tree
    if count and not has_words:
        raise BalustradeError(
            f"{name}: the words of every sentence, from line 1 on, are withheld (`____`). "
            "Restore them as the treebank's README says."
        )
    if count:
        log.warning("%s: skipped %d sentences whose words are withheld (`____`)", name, count)


def references_in_memory(trees: object) -> list[Reference]:
    """Read one tree or several. Each is one of ours, an `nltk.Tree`, or a string of brackets."""
    several = isinstance(trees, Iterable) and not _is_nltk_tree(trees)
    listed: Any = trees if several else [trees]
    found = (_reference(tree, f"tree {number}") for number, tree in enumerate(listed, 1))
    return list(_skip_withheld(found, "the reference"))


def _reference(tree: object, name: str) -> Reference:
    if isinstance(tree, Reference):
        return tree
    if isinstance(tree, DisplayableTree):
        return Reference.of(*tree.leaves_and_phrases())
    if not (isinstance(tree, str) or _is_nltk_tree(tree)):
        raise BalustradeError(
            f"{name}: is of type {type(tree).__name__}, and not one of balustrade's trees, "
            "an nltk.Tree or a string of brackets"
        )
    text = tree if isinstance(tree, str) else _brackets(tree, name)
    found = list(read_brackets(text.split("\n"), name, labelled=not isinstance(tree, str)))
    if len(found) != 1:
        raise BalustradeError(f"{name}: holds {len(found)} trees; give one for each sentence")
    return found[0]


def _is_nltk_tree(tree: object) -> bool:
    """Whether it is an `nltk.Tree`. This avoids importing nltk, which is slow."""
    return isinstance(tree, list) and hasattr(tree, "label")


def _brackets(node: Any, name: str) -> str:
    """Write an `nltk.Tree` out, so that it is read as the same tree in a file would be."""
    if isinstance(node, str):
        return escape(node)
    if not _is_nltk_tree(node):
        raise BalustradeError(f"{name}: has the leaf {node!r}, which is no string")
    children = " ".join(_brackets(child, name) for child in node)
    return f"({escape_label(str(node.label())) or 'ROOT'} {children})" if children else "(X )"
