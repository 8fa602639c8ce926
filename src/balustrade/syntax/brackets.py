"""Bracketed trees, in the style of the Penn Treebank."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from balustrade.errors import BalustradeError
from balustrade.spans import Span
from balustrade.syntax.escapes import escape, unescape
from balustrade.syntax.reference import Phrase, Reference

ROOT_LABELS = {"", "ROOT", "TOP", "VROOT"}
DROPPED_LABELS = {"-NONE-", "CODE"}
# The French Treebank's label for a sentence. Its scheme joins a compound's words with `_`.
FRENCH_SENTENCE = "SENT"

# An opening bracket with its label, a closing bracket, or a word.
_TOKEN = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+", re.ASCII)
_TRACE = re.compile(r"\*(PRO|T|U|EXP|ICH|RNR|PPA|NOT|\?)\*(-\d+)?|\*-\d+")
_COMPOUND_JOINT = re.compile(r"(?<=[^_])_(?=[^_])")
_COMMENT = re.compile(r"\s*(#|%%|\*x\*)")


def read_brackets(lines: Iterable[str], name: str, first_line: int = 1) -> Iterator[Reference]:
    """Read trees however they are laid out. A tree of markup alone is no sentence."""
    tokens: list[str] = []
    depth = start = 0
    for number, line in enumerate(lines, first_line):
        if depth == 0 and _COMMENT.match(line):
            continue
        for position, token in enumerate(_TOKEN.findall(line)):
            if token[0] == "(":
                if depth == 0:
                    start = number
                elif position == 0 and line[0] == "(" and _label(token) in ROOT_LABELS:
                    raise _unclosed(name, start)
                depth += 1
            elif depth == 0:
                problem = "a closing bracket too many" if token == ")" else f"{token!r} in no tree"
                after = f" (the tree before it starts on line {start})" if start else ""
                raise BalustradeError(f"{name}, line {number}: {problem}{after}")
            elif token == ")":
                depth -= 1
            tokens.append(token)
            if depth == 0:
                if (reference := _reference(tokens)) is not None:
                    yield reference
                tokens = []
    if depth:
        raise _unclosed(name, start)


def _unclosed(name: str, start: int) -> BalustradeError:
    return BalustradeError(f"{name}, line {start}: the tree that starts here lacks a `)`")


def _label(token: str) -> str:
    """The label of an opening bracket, without function tags and indices."""
    label = token[1:].strip()
    return label if label.startswith("-") else re.split(r"[-=]", label, maxsplit=1)[0]


def _reference(tokens: list[str]) -> Reference | None:
    french = any(token[0] == "(" and _label(token) == FRENCH_SENTENCE for token in tokens[:2])
    words: list[str] = []
    phrases: list[Phrase] = []
    open_nodes: list[tuple[int, str]] = []
    inside_dropped = leaves = 0
    for token in tokens:
        if token[0] == "(":
            open_nodes.append((len(words), _label(token)))
            inside_dropped += open_nodes[-1][1] in DROPPED_LABELS
        elif token == ")":
            first, label = open_nodes.pop()
            inside_dropped -= label in DROPPED_LABELS
            if open_nodes or label not in ROOT_LABELS:
                phrases.append((first, len(words) - 1, label))
        else:
            leaves += 1
            if inside_dropped or _TRACE.fullmatch(token) or token.isspace():
                continue
            parts = _COMPOUND_JOINT.split(token) if french else [token]
            phrases.append((len(words), len(words) + len(parts) - 1, open_nodes[-1][1]))
            words += map(unescape, parts)
    return None if leaves and not words else Reference.of(words, phrases)


def format_brackets(leaves: Sequence[str], spans: Iterable[Span]) -> str:
    """An unlabelled tree on one line; every node is an `X`."""
    nodes = {*spans, (0, len(leaves) - 1)}
    opening = Counter(first for first, _ in nodes)
    closing = Counter(last for _, last in nodes)
    return " ".join(
        "(X " * opening[index] + escape(leaf) + ")" * closing[index]
        for index, leaf in enumerate(leaves)
    )
