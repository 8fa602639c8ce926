"""Finds the words in subwords that came without their tokeniser, by the marks that they carry."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

from balustrade.attention.source import EOS_TEXT, Sentence
from balustrade.support.errors import BalustradeError, check_choice

Pieces = Sequence[str]

CONTINUES = "@@"
AUTHORS = "authors"
DECODED = "decoded"
ENDS_OF_SENTENCE = "[SEP]", "</s>", "<sep>", "<eos>"
# Tokenisers mark more than this share of their pieces, and in text the marks are rarer.
LEAST_SHARE_MARKED = 0.02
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
    """WordPiece starts with a whole word or its beginning, and splits letters from punctuation."""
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


@dataclass(frozen=True)
class Convention:
    """How all of a user's subwords are marked, and whether some are special tokens.

    The authors' format has no special tokens, so there `</s>` or `##tag` is a word like any other.
    """

    scheme: str
    """`authors`, or one of `SCHEMES`."""
    has_specials: bool

    @classmethod
    def named(cls, scheme: str) -> Self:
        check_choice("subwords", scheme, ["auto", AUTHORS, *SCHEMES])
        return cls(scheme, has_specials=scheme != AUTHORS)

    def read(self, pieces: Pieces, size: int) -> tuple[Sentence, list[int]]:
        """Return the sentence, and the places of its positions in a matrix of `size` rows."""
        text = _text_places(pieces) if self.has_specials else range(len(pieces))
        subwords = [pieces[place] for place in text]
        if not subwords:
            raise BalustradeError("has only special tokens")
        if self.has_specials and (inner := next(filter(_is_special, subwords), None)):
            raise BalustradeError(f"has {inner} inside it; give one sentence at a time")
        if size == len(subwords):  # there are no special tokens, or all were sliced off
            kept = list(range(size))
        elif size == len(pieces):
            ends = [at for at in range(text.stop, size) if pieces[at] in ENDS_OF_SENTENCE]
            kept = [*text, *ends[:1]]
        elif size == len(pieces) + 1 and not self.has_specials:
            kept = list(range(size))
        else:
            advice = ". Give a subword for each, special tokens too" if self.has_specials else ""
            raise BalustradeError(f"has {size} positions for {len(pieces)} subwords{advice}")
        if self.scheme == AUTHORS:
            words, word_of = _continued_words(subwords)
        else:
            words, word_of = _marked_words(subwords, self.scheme)
        if len(kept) > len(subwords):
            return Sentence(words, [*subwords, EOS_TEXT], [*word_of, None]), kept
        return Sentence(words, subwords, [*word_of]), kept


def guess_convention(sentences: Sequence[Pieces], unnamed_eos: bool, sliced: bool) -> Convention:
    """Return the convention that the sentences show, or refuse them if they leave it open.

    `unnamed_eos` says that the matrices have one position more than there are subwords, as only
    the authors' have. `sliced` says that they have lost columns, as the authors' never have.
    """
    texts = [[pieces[place] for place in _text_places(pieces)] for pieces in sentences]
    texts = [text for text in texts if text]
    marks = {name: scheme.marks(texts) for name, scheme in SCHEMES.items()}
    if marks[DECODED]:
        return Convention.named(DECODED)
    name = max(marks, key=marks.__getitem__)
    continued = sum(p.endswith(CONTINUES) and p != CONTINUES for text in texts for p in text[:-1])
    marked = marks[name] > continued
    possible = marked and all(map(SCHEMES[name].could_write, texts))
    common = marks[name] >= max(2, LEAST_SHARE_MARKED * sum(map(len, texts)))

    if unnamed_eos:
        return Convention.named(name if possible and common else AUTHORS)
    framed = [pieces for pieces in sentences if len(_text_places(pieces)) < len(pieces)]
    mostly_framed = 2 * len(framed) > len(sentences)
    if mostly_framed and (sliced or (marked and common) or _frames_are_plain(framed)):
        return Convention(name if marked else AUTHORS, has_specials=True)
    if possible and (common or sliced or mostly_framed):
        return Convention.named(name)
    # A sliced sentence may start inside a word, but nothing makes byte-level BPE unreadable.
    ruled_out = name == "bytes" and not any(map(SCHEMES[name].could_write, texts))
    if possible or (marked and common and not ruled_out):
        raise _undecided(f"are marked as `{name}` marks them, or are words that look so", name)
    if mostly_framed and not any(_is_special(piece) for text in texts for piece in text):
        raise _undecided("start or end with a special token, or with a word like one", "wordpiece")
    return Convention.named(AUTHORS)


def split_lines(lines: Sequence[str], scheme: str) -> list[list[str]]:
    """Return each line's subwords. Only `decoded` ones make something of a second space."""
    if scheme == DECODED:
        return [re.findall(r" ( ?[^ ]+| )", f" {line.rstrip()}") for line in lines]
    split = [
        [each for each in re.findall(r"\S+", line, re.ASCII) if each.strip()] for line in lines
    ]
    gaps = [len(gap) for line in lines for gap in re.findall(" +", line.strip())]
    if scheme == "auto" and 1 in gaps and gaps.count(2) >= max(2, len(gaps) / 3):
        continued = any(piece.endswith(CONTINUES) for pieces in split for piece in pieces)
        if not continued and not any(each.marks(split) for each in SCHEMES.values()):
            raise _undecided("that follow two spaces are the ones that start a word", DECODED)
    return split


def _continued_words(pieces: Pieces) -> tuple[list[str], list[int]]:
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


def _marked_words(pieces: Pieces, scheme: str) -> tuple[list[str], list[int]]:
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


def _is_special(piece: str) -> bool:
    return bool(_SPECIAL.fullmatch(piece))


def _text_places(pieces: Pieces) -> range:
    """Return the places of the pieces that lie between the special tokens at the two ends."""
    tags_count = any(map(_is_special, pieces))  # a tokeniser that adds a tag also adds EOS

    def is_added(piece: str) -> bool:
        return _is_special(piece) or (tags_count and bool(_LANGUAGE_TAG.fullmatch(piece)))

    before, after = (len(list(takewhile(is_added, each))) for each in (pieces, pieces[::-1]))
    return range(before, len(pieces) - after)


def _frames_are_plain(framed: Sequence[Pieces]) -> bool:
    """Tell whether the tokens at the ends of these sentences can hardly be words."""
    first, last = framed[0][0], framed[0][-1]
    several = len(set(map(tuple, framed))) > 1
    return (
        several or first == "[CLS]" or last == "[SEP]" or (_is_special(first) and _is_special(last))
    )


def _undecided(doubt: str, scheme: str) -> BalustradeError:
    return BalustradeError(
        f"it cannot be told whether the subwords {doubt}. Set `subwords` (--subwords) to "
        f"`{scheme}` if a tokeniser wrote them so, or to `{AUTHORS}` to take them as text."
    )
