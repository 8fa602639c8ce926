"""Shows a tree as brackets or as a picture, with the Penn Treebank's escapes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import nltk


# The tag of a word with a space in it, which would otherwise be read as two words.
SPACED_WORD = "WORD"

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_OTHER_BRACKETS = {"*LRB*": "(", "*RRB*": ")", "#LRB#": "(", "#RRB#": ")"}
_INSIDE_WORDS = _BRACKETS | _OTHER_BRACKETS | {"\\/": "/", "\\*": "*"}
_QUOTES = {"``": '"', "''": '"', "`": "'"}
_ESCAPED = re.compile("|".join(map(re.escape, _INSIDE_WORDS)), re.IGNORECASE | re.ASCII)
_ESCAPES = str.maketrans({bracket: name for name, bracket in _BRACKETS.items()})
_SLASHES = str.maketrans({"/": "\\/", "*": "\\*"})


def unescape(word: str) -> str:
    """Return the characters that stood in the text."""
    if word.isalnum():
        return word
    return _QUOTES.get(word) or _ESCAPED.sub(lambda match: _INSIDE_WORDS[match[0].upper()], word)


def escape(word: str) -> str:
    """Return a spelling that is one leaf in a bracketed tree: no brackets and no plain spaces."""
    return re.sub(r"\s", "\N{NO-BREAK SPACE}", word.translate(_ESCAPES), flags=re.ASCII)


def _spell(words: Iterable[str]) -> Iterator[str]:
    quotes = cycle(["``", "''"])
    for word in words:
        leaf = next(quotes) if word == '"' else escape(word.translate(_SLASHES))
        yield f"({SPACED_WORD} {leaf})" if len(word.split()) > 1 else leaf


def _outermost_first(
    size: int, phrases: Iterable[tuple[int, int, str]]
) -> list[tuple[int, int, str]]:
    """Return nested phrases in the order in which they open, with a root and with labels."""
    whole = 0, size - 1
    ordered = sorted(phrases, key=lambda phrase: (phrase[0], -phrase[1]))
    if not ordered or ordered[0][:2] != whole:
        ordered.insert(0, (*whole, "X"))
    return [(a, b, label or ("ROOT" if (a, b) == whole else "X")) for a, b, label in ordered]


def escape_label(label: str) -> str:
    """Return the label without brackets or spaces. The words' escapes would be cut when read."""
    return re.sub(r"[()\s]", "_", label)


def format_brackets(leaves: Sequence[str], phrases: Iterable[tuple[int, int, str]]) -> str:
    """Return a tree on one line, from nested phrases. No leaves give a failed parse."""
    if not leaves:
        return "(())"
    opening, closing = [""] * len(leaves), [""] * len(leaves)
    for first, last, label in _outermost_first(len(leaves), phrases):
        opening[first] += f"({escape_label(label)} "
        closing[last] += ")"
    return " ".join(map("".join, zip(opening, _spell(leaves), closing, strict=True)))


class DisplayableTree(ABC):
    """A tree that can be written as brackets, converted for NLTK, and drawn in a notebook."""

    @abstractmethod
    def leaves_and_phrases(self) -> tuple[list[str], list[tuple[int, int, str]]]: ...

    def to_brackets(self) -> str:
        """Return the tree on one line, with the Penn Treebank's escapes."""
        return format_brackets(*self.leaves_and_phrases())

    def to_nltk(self) -> "nltk.Tree":
        """Return the tree with its leaves as they are, without escapes."""
        import nltk  # slow to import

        leaves, phrases = self.leaves_and_phrases()
        if not leaves:
            return nltk.Tree("X", [])
        waiting = _outermost_first(len(leaves), phrases)[::-1]
        above_root = nltk.Tree("", [])
        open_nodes = [(above_root, len(leaves))]  # each with its last leaf
        for index, leaf in enumerate(leaves):
            while waiting and waiting[-1][0] == index:
                _, last, label = waiting.pop()
                node = nltk.Tree(label, [])
                open_nodes[-1][0].append(node)
                open_nodes.append((node, last))
            open_nodes[-1][0].append(leaf)
            while open_nodes[-1][1] == index:
                open_nodes.pop()
        return above_root[0]

    def _repr_svg_(self) -> str:
        """Draw the tree in a notebook."""
        import svgling

        drawing = svgling.draw_tree(self.to_nltk(), leaf_nodes_align=True)
        return str(drawing.get_svg().tostring())
