"""How a sentence was written: where its spaces stood, and what CoNLL-U says of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

NO_SPACE = "SpaceAfter=No"


@dataclass(frozen=True)
class Verbatim:
    """What comes back unchanged when a sentence of CoNLL-U is written with other heads."""

    sent_id: str | None
    text: str
    rows: list[tuple[str, str, bool]]
    """The id and form of each word and multiword token, and whether a space may follow it."""


def spaces_after(words: Sequence[str], text: str) -> list[bool] | None:
    """Return whether a space follows each word in the text, or None if it has other characters."""
    bare, chunks = ["".join(word.split()) for word in words], text.split()
    if "".join(bare) != "".join(chunks):
        return None
    gaps = set(accumulate(map(len, chunks)))
    return [end in gaps for end in accumulate(map(len, bare))]


def joined(words: Sequence[str], spaces: Sequence[bool]) -> str:
    """Return the words, with a space after those that have one."""
    return "".join(word + " " * space for word, space in zip(words, spaces, strict=True)).rstrip()
