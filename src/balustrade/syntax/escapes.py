"""The Penn Treebank's spellings of brackets, slashes and quotes, and trees written with them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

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


def outermost_first(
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
    for first, last, label in outermost_first(len(leaves), phrases):
        opening[first] += f"({escape_label(label)} "
        closing[last] += ")"
    return " ".join(map("".join, zip(opening, _spell(leaves), closing, strict=True)))
