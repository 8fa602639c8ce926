"""Finds the words in subwords that came without their tokeniser, by the marks that they carry."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from balustrade.errors import BalustradeError

Pieces = Sequence[str]

CONTINUES = "@@"
DECODED = "decoded"
ENDS_OF_SENTENCE = "[SEP]", "</s>", "<sep>", "<eos>"
_SPECIAL = re.compile(r"\[(CLS|SEP|PAD)\]|</?s>|<(cls|sep|pad|bos|eos)>|<\|\w+\|>")
# As NLLB, mBART, M2M100 and Marian write them.
_LANGUAGE_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}|__[a-z]{2,3}__|>>\w+<<")
_ONE_BYTE = re.compile(r"<0x([0-9A-F]{2})>")

# Byte-level BPE writes a printable byte as itself, and the others as U+0100, U+0101 and so on.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + place): byte for place, byte in enumerate(_UNPRINTABLE)
}


@dataclass(frozen=True)
class Scheme:
    """One way in which tokenisers mark where words begin or end."""

    marked: str
    """A pattern for the pieces that show this scheme. A mark on its own may be a word."""
    spell: Callable[[str], bytes]
    """Returns a piece in UTF-8, with a space where a word begins or ends."""
    could_write: Callable[[Pieces], bool]
    """Tells whether such a tokeniser could have written a sentence."""

    def marks(self, sentences: Sequence[Pieces]) -> int:
        pattern = re.compile(self.marked)
        return sum(bool(pattern.fullmatch(piece)) for pieces in sentences for piece in pieces)


def _spell_wordpiece(piece: str) -> bytes:
    continues = piece.startswith("##") and piece != "##"
    return (piece[2:] if continues else f" {piece}").encode()


def _could_be_wordpiece(pieces: Pieces) -> bool:
    """WordPiece starts with a whole word or its beginning, and parts letters from punctuation."""
    mixed = (re.search(r"[^\W_][!-/:-@\[-`{-~]", piece) for piece in pieces if piece != "[UNK]")
    return not pieces[0].startswith("##") and not any(mixed)


def _spell_sentencepiece(piece: str) -> bytes:
    if byte := _ONE_BYTE.fullmatch(piece):
        return bytes.fromhex(byte[1])
    return piece.replace("▁", " ").encode()


def _spell_bytes(piece: str) -> bytes:
    return bytes(_BYTE_OF[character] for character in piece)


def _could_be_bytes(pieces: Pieces) -> bool:
    """Maltese has words that start with Ġ too, but its letters do not spell UTF-8."""
    try:
        text = _spell_bytes("".join(pieces)).decode()
    except (KeyError, UnicodeDecodeError):
        return False
    return not re.search(r"[\x00-\x08\x0b\x0e-\x1f\x7f]", text)


def _spell_decoded(piece: str) -> bytes:
    if "\N{REPLACEMENT CHARACTER}" in piece:
        raise BalustradeError(
            "has a subword that was decoded from a part of a character. Give the tokeniser's own "
            "subwords, from its `convert_ids_to_tokens`."
        )
    return piece.encode()


SCHEMES = {
    "wordpiece": Scheme(r"##[^#]+", _spell_wordpiece, _could_be_wordpiece),
    "sentencepiece": Scheme(r"▁.+", _spell_sentencepiece, lambda pieces: pieces[0][0] == "▁"),
    "bytes": Scheme(r"Ġ.+", _spell_bytes, _could_be_bytes),
    "suffix": Scheme(
        r".+</w>",
        lambda piece: piece.replace("</w>", " ").encode(),
        lambda pieces: pieces[-1].endswith("</w>"),
    ),
    # As TransformerLens gives them: each is decoded on its own, and keeps the space before it.
    DECODED: Scheme(r" +\S.*", _spell_decoded, lambda pieces: True),
}


def continued_words(pieces: Pieces) -> tuple[list[str], list[int]]:
    """Return the words and each piece's word, where `@@` ends a piece that its word continues."""
    words = [""]
    word_of = []
    for position, piece in enumerate(pieces, 1):
        word_of.append(len(words) - 1)
        last = position == len(pieces)
        if piece.endswith(CONTINUES) and piece != CONTINUES and not last:
            words[-1] += piece.removesuffix(CONTINUES)
        else:
            words[-1] += piece
            words += [] if last else [""]
    return words, word_of


def marked_words(pieces: Pieces, scheme: str) -> tuple[list[str], list[int]]:
    """Return the words and each piece's word. A piece that is only a space joins the next word."""
    words = [b""]
    word_of = []
    try:
        texts = [SCHEMES[scheme].spell(piece) for piece in pieces]
        for place, text in enumerate(texts):
            after_space = text[:1].isspace() or words[-1][-1:].isspace()
            if after_space and words[-1].strip() and any(map(bytes.strip, texts[place:])):
                words.append(b"")
            words[-1] += text
            word_of.append(len(words) - 1)
        if not words[0].strip():
            raise BalustradeError("has no words")
        return [word.strip().decode() for word in words], word_of
    except (KeyError, UnicodeError):
        raise BalustradeError(f"its subwords spell no whole characters as `{scheme}`") from None


def is_special(piece: str) -> bool:
    return bool(_SPECIAL.fullmatch(piece))


def text_places(pieces: Pieces) -> range:
    """Return the places of the pieces that lie between the special tokens at the two ends."""
    tags_count = any(map(is_special, pieces))  # a tokeniser that adds a tag also adds EOS

    def is_added(piece: str) -> bool:
        return is_special(piece) or (tags_count and bool(_LANGUAGE_TAG.fullmatch(piece)))

    before, after = (len(list(takewhile(is_added, each))) for each in (pieces, pieces[::-1]))
    return range(before, len(pieces) - after)
