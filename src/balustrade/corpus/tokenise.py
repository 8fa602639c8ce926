"""Words: Moses's rules, with the Penn Treebank's clitics for English.

sacremoses has a Penn mode, but it crashes in 0.2.0 and mangles slashes before that.
"""

import re
import unicodedata
from functools import cache
from typing import Any

_CURLY_APOSTROPHE = re.compile(r"(?<=\w)’(?=\w)")
_MOSES_NEGATION = re.compile(r"(?<=\w)(n) ('t)(?= |$)", re.IGNORECASE)
_PENN_NEGATION = re.compile(r" (n't)(?= |$)", re.IGNORECASE)
_CANNOT = re.compile(r"(?<!\S)(can)(not)(?!\S)", re.IGNORECASE)
_CAN_NOT = re.compile(r"(?<!\S)(can) (not)(?!\S)", re.IGNORECASE)


@cache
def _moses(language: str) -> tuple[Any, Any]:
    from sacremoses import MosesDetokenizer, MosesTokenizer  # slow to import

    return MosesTokenizer(language), MosesDetokenizer(language)


def _base(language: str) -> str:
    """`en` for `en_GB`."""
    return language.partition("_")[0]


def penn_clitics(line: str) -> str:
    """From Moses's `don 't` and `cannot` to the Penn Treebank's `do n't` and `can not`."""
    return _CANNOT.sub(r"\1 \2", _MOSES_NEGATION.sub(r" \1\2", line))


def tokenise(line: str, language: str) -> str:
    """The line's words, with a space between each two."""
    # Moses would cut a word at a decomposed accent, and set a curly apostrophe apart.
    line = _CURLY_APOSTROPHE.sub("'", unicodedata.normalize("NFC", line))
    words = " ".join(_moses(_base(language))[0].tokenize(line, escape=False))
    return penn_clitics(words) if _base(language) == "en" else words


def detokenise(line: str, language: str) -> str:
    if _base(language) == "en":
        line = _CAN_NOT.sub(r"\1\2", _PENN_NEGATION.sub(r"\1", line))
    return str(_moses(_base(language))[1].detokenize(line.split(), unescape=False))
