"""The Penn Treebank's spellings of brackets, slashes and quotes, and trees written with them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_INSIDE_WORDS = _BRACKETS | {"\\/": "/", "\\*": "*"}
_QUOTES = {"``": '"', "''": '"', "`": "'"}
_ESCAPED = re.compile("|".join(map(re.escape, _INSIDE_WORDS)))
_ESCAPES = str.maketrans({bracket: name for name, bracket in _BRACKETS.items()})
_SLASHES = str.maketrans({"/": "\\/", "*": "\\*"})


def unescape(word: str) -> str:
    """The characters that stood in the text."""
    if word.isalnum():
        return word
    return _QUOTES.get(word) or _ESCAPED.sub(lambda match: _INSIDE_WORDS[match[0]], word)


def escape(word: str) -> str:
    """A spelling that is one leaf in a bracketed tree: no brackets and no plain spaces."""
    return re.sub(r"\s", "\N{NO-BREAK SPACE}", word.translate(_ESCAPES), flags=re.ASCII)


def _spell(words: Iterable[str]) -> Iterator[str]:
    quotes = cycle(["``", "''"])
    return (next(quotes) if word == '"' else escape(word.translate(_SLASHES)) for word in words)


def format_brackets(leaves: Sequence[str], phrases: Iterable[tuple[int, int, str]]) -> str:
    """A tree on one line, from nested phrases. No leaves give a failed parse."""
    if not leaves:
        return "(())"
    whole = 0, len(leaves) - 1
    outer_first = sorted(phrases, key=lambda phrase: (phrase[0], -phrase[1]))
    if not outer_first or outer_first[0][:2] != whole:
        outer_first.insert(0, (*whole, "X"))
    opening: list[list[str]] = [[] for _ in leaves]
    for first, last, label in outer_first:
        # A label is cut at a hyphen when it is read, so the words' escapes would not do.
        spelt = re.sub(r"[()\s]", "_", label) or ("ROOT" if (first, last) == whole else "X")
        opening[first].append(f"({spelt} ")
    closing = Counter(last for _, last, _ in outer_first)
    return " ".join(
        "".join(opening[index]) + leaf + ")" * closing[index]
        for index, leaf in enumerate(_spell(leaves))
    )
