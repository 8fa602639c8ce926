"""Tells a treebank's format from its first lines, and whether a file holds trees at all."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePath

from balustrade.errors import BalustradeError
from balustrade.readers.bracket_nodes import NUMBER, SGML
from balustrade.readers.brackets import read_brackets
from balustrade.readers.conll import MALT_ROW, NAMED_COLUMNS, SKIPPED, WORD_ROW, read_conll
from balustrade.readers.dialects import DialectError
from balustrade.readers.export import read_export
from balustrade.readers.tiger import read_tiger
from balustrade.syntax.reference import Reference, read_json_lines
from balustrade.text import peek

Reader = Callable[[Iterable[str], str], Iterator[Reference]]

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


def open_trees(lines: Iterable[str], name: str) -> tuple[Reader, Iterator[str]]:
    """Return the reader for a text, and the text again."""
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


def holds_trees(lines: Iterable[str]) -> bool:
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
