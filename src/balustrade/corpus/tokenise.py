"""Moses's preprocessing: tokenising, with the Penn Treebank's clitics for English, and truecasing.

sacremoses has a Penn mode, but it crashes in 0.2.0 and mangles slashes before that.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, islice
from typing import Any, Self

from balustrade.corpus.languages import LINES_CHECKED, base_language, unspaced_problem
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, write_lines
from balustrade.support.text import read_lines

_LATIN = re.compile("[A-Za-zÀ-ÖØ-öø-ÿ]+")
_CURLY_APOSTROPHE = re.compile(r"(?<=\w)’(?=\w)")
_MOSES_NEGATION = re.compile(r"(?<=\w)(n) ('t)(?= |$)", re.IGNORECASE)
_PENN_NEGATION = re.compile(r" (n't)(?= |$)", re.IGNORECASE)
_CANNOT = re.compile(r"(?<!\S)(can)(not)(?!\S)", re.IGNORECASE)
_CAN_NOT = re.compile(r"(?<!\S)(can) (not)(?!\S)", re.IGNORECASE)
# Europarl often has a space after an apostrophe: `Parliament' s`, `l' Union`.
_SPACED_APOSTROPHE = {
    "en": r"(\w(?=['’]\s+s\b)|n(?=['’]\s+t\b)|[^\Ws](?=['’]\s+(?:d|m|ll|re|ve)\b))"
    r"['’]\s+(?=\w+(?![\w'’-]))",
    "fr": r"(?<![\w'‘])([cdjlmnst]|\w*qu|aujourd)['’]\s+(?=\w)",
    "it": r"(?<![\w'‘])([cdl]|un|\w+ll|quest|anch|tutt|quant|senz)['’]\s+(?=\w)",
}
_CONTROL = re.compile(r"[\x00-\x1f]")
# Opening marks, a word, and closing marks.
_WORD = re.compile(r"([(\[\"“„«¿¡]*)(.*?)([)\]\"”»,;:!?…。।]*)", re.DOTALL)
# A full stop may belong to an abbreviation, so it comes off only at the sentence's end.
_LAST_WORD = re.compile(r"([(\[\"“„«¿¡]*)(.*?)([)\]\"”»,;:!?…。।.]*)", re.DOTALL)
# For truecasing: the word after one of these starts a sentence.
_SENTENCE_ENDS = frozenset(".:?!")
# A sentence's first word may come after these.
_OPENING_MARKS = frozenset("([\"'")


def penn_clitics(line: str) -> str:
    """Turn Moses's `don 't` and `cannot` into the Penn Treebank's `do n't` and `can not`."""
    lower = line.lower()
    if " 't" not in lower and "cannot" not in lower:  # far quicker than the patterns
        return line
    return _CANNOT.sub(r"\1 \2", _MOSES_NEGATION.sub(r" \1\2", line))


def tokenise(line: str, language: str) -> str:
    """Return the line's words, with a space between each two."""
    # Moses would cut a word at a decomposed accent, and set a curly apostrophe apart.
    line = _CURLY_APOSTROPHE.sub("'", unicodedata.normalize("NFC", line))
    base = base_language(language)
    if base in _SPACED_APOSTROPHE and ("'" in line or "’" in line):
        line = re.sub(_SPACED_APOSTROPHE[base], r"\1'", line, flags=re.IGNORECASE)
    words: list[str] = []
    stretch: list[str] = []
    for chunk in line.split():
        if chunk.isalpha() and (chunk.isascii() or _LATIN.fullmatch(chunk)) and "DOT" not in chunk:
            if stretch:
                after = "a" if chunk[0].islower() else "A"
                words += _split(" ".join(stretch), base, bool(words), after)
                stretch = []
            words.append(chunk)
        else:
            stretch.append(chunk)
    if stretch:
        words += _split(" ".join(stretch), base, bool(words), "")
    text = " ".join(words)
    return penn_clitics(text) if base == "en" else text


@cache
def _moses(language: str) -> tuple[Any, Any]:
    from sacremoses import MosesDetokenizer, MosesTokenizer  # slow to import

    return MosesTokenizer(language), MosesDetokenizer(language)


@lru_cache(maxsize=1 << 18)
def _split(stretch: str, language: str, inside: bool, after: str) -> tuple[str, ...]:
    """Return Moses's words for what lies between two words of plain letters.

    Its rules never change such a word (but for its own placeholder, DOTMULTI) and never look past
    one, except at the case of its first letter. So a letter can stand in on each side, and the few
    stretches that make up most of a corpus are tokenised once.
    """
    before = "a " if inside else ""
    text = _CONTROL.sub("", f"{before}{stretch} {after}")
    graphemes = [grapheme for chunk in text.split() for grapheme in [*_graphemes(chunk), " "]]
    shown = "".join(grapheme[0] for grapheme in graphemes).replace("DOTMULTI", "DOTMULTX")
    # Moses only adds spaces, so the length of each of its words says which graphemes it has.
    remaining = (grapheme for grapheme in graphemes if grapheme != " ")
    cut = _moses(language)[0].tokenize(shown, escape=False)
    words = ["".join(islice(remaining, len(word))) for word in cut]
    return tuple(words[1 if before else 0 : -1 if after else None])


def _graphemes(chunk: str) -> list[str]:
    """Return the characters, each with the marks and joiners after it that Moses would cut off."""
    graphemes = [chunk[0]]
    for character in chunk[1:]:
        after_joiner = graphemes[-1][-1] == "\N{ZERO WIDTH JOINER}"
        if _is_combining(character) or (after_joiner and unicodedata.category(character) == "So"):
            graphemes[-1] += character
        else:
            graphemes.append(character)
    return graphemes


@cache
def _is_combining(character: str) -> bool:
    """Whether it is a mark, a joiner or a skin tone that Moses does not take for a letter."""
    if character == "\N{ZERO WIDTH SPACE}":
        return False
    is_mark = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    return (is_mark or is_skin_tone) and character not in _moses("en")[0].IsAlpha


def detokenise(line: str, language: str) -> str:
    if base_language(language) == "en":
        line = _CAN_NOT.sub(r"\1\2", _PENN_NEGATION.sub(r"\1", line))
    return str(_moses(base_language(language))[1].detokenize(line.split(), unescape=False))


def words_of(sentence: str | Sequence[str], language: str | None) -> list[str]:
    """Return a sentence's words. Spaces separate them, unless it is raw text of a `language`."""
    if not isinstance(sentence, str):
        return [word for word in sentence if word.strip()]
    return (tokenise(sentence, language) if language else sentence).split()


def words_of_each(
    sentences: Iterable[str | Sequence[str]], language: str | None, name: str
) -> Iterator[list[str]]:
    """Yield each sentence's words. A wrong language, or text without spaces, is refused at once."""
    if language:
        base_language(language)
    rest = iter(sentences)
    first = list(islice(rest, LINES_CHECKED))
    lines = (each if isinstance(each, str) else " ".join(each) for each in first)
    if problem := unspaced_problem(lines):
        raise BalustradeError(f"{name}, from line 1 on, {problem}")
    return (words_of(sentence, language) for sentence in chain(first, rest))


def split_edges(words: Sequence[str]) -> list[str]:
    """Split punctuation off the ends of words, so that `(yes,` becomes three words.

    A treebank's words, such as `n't` and `U.S.`, stay whole.
    """
    found: list[str] = []
    for number, word in enumerate(words, 1):
        match = (_LAST_WORD if number == len(words) else _WORD).fullmatch(word)
        assert match is not None
        before, core, after = match.groups()
        found += [*before, core, *after] if any(map(str.isalnum, core)) else [word]
    return found


class Truecaser:
    """Gives a sentence's first word the case that it usually has inside a sentence."""

    def __init__(self, forms: Iterable[str]) -> None:
        """`forms` are the words seen inside sentences, commonest first."""
        self.forms = list(forms)
        self._known = set(self.forms)
        self._commonest = {form.lower(): form for form in reversed(self.forms)}

    @classmethod
    def learn(cls, lines: Iterable[str]) -> Self:
        """Learn from one language's tokenised lines."""
        words = (
            word
            for line in lines
            for word, first in _with_sentence_starts(line.split())
            if not first
        )
        return cls(form for form, _ in Counter(words).most_common())

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls(read_lines(path))

    def save(self, path: StrPath) -> None:
        write_lines(path, self.forms)

    def __call__(self, words: Sequence[str]) -> list[str]:
        """Give a first word, or one that was never seen in this case, its commonest form."""
        return [
            word if word in self._known and not first else self._commonest.get(word.lower(), word)
            for word, first in _with_sentence_starts(words)
        ]


def load_truecasers(languages: Sequence[str], files: Sequence[StrPath]) -> dict[str, Truecaser]:
    """Return each language's truecaser from its file. There may be no files at all."""
    return dict(zip(languages, map(Truecaser.load, files), strict=bool(files)))


def recase(words: Sequence[str]) -> list[str]:
    """Undo truecasing: give each sentence's first word a capital."""
    return [
        word[0].upper() + word[1:] if first else word
        for word, first in _with_sentence_starts(words)
    ]


def _with_sentence_starts(words: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Yield each word, and whether it starts a sentence."""
    first = True
    for word in words:
        yield word, first
        first = word in _SENTENCE_ENDS or (first and word in _OPENING_MARKS)
