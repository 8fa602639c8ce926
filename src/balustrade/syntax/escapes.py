"""The Penn Treebank's spellings of brackets, slashes and quotes."""

import re

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_INSIDE_WORDS = _BRACKETS | {"\\/": "/", "\\*": "*"}
_QUOTES = {"``": '"', "''": '"', "`": "'"}
_ESCAPED = re.compile("|".join(map(re.escape, _INSIDE_WORDS)))
_ESCAPES = str.maketrans({bracket: name for name, bracket in _BRACKETS.items()})


def unescape(word: str) -> str:
    """The characters that stood in the text."""
    return _QUOTES.get(word) or _ESCAPED.sub(lambda match: _INSIDE_WORDS[match[0]], word)


def escape(word: str) -> str:
    """A spelling that is one leaf in a bracketed tree: no brackets and no plain spaces."""
    return re.sub(r"\s", "\N{NO-BREAK SPACE}", word.translate(_ESCAPES), flags=re.ASCII)
