"""Truecasing as Moses does it: a sentence's first word gets the case that it usually has."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from balustrade.support.files import StrPath, write_lines
from balustrade.support.text import read_lines

_SENTENCE_ENDS = frozenset(".:?!")
# A sentence's first word may come after these.
_OPENING_MARKS = frozenset("([\"'")


class Truecaser:
    """One language's words, each with the case that it has inside a sentence."""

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
