"""Shows subwords as the text that they stand for: `café`, and not `ĠcafÃ©`."""

import codecs
import re
from collections.abc import Callable, Sequence
from itertools import groupby

from balustrade.attention.source import Sentence

# Ends a subword whose word goes on.
CONTINUES = "·"
# Stands for a subword that is only the space before its word.
SPACE = "␣"
# Stands for a subword that has only the later bytes of a character.
REST = "…"

# Byte-level BPE writes these bytes as themselves, and the others as the characters from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_UNPRINTABLE = [byte for byte in range(0x100) if byte not in _PRINTABLE]
_BYTE_OF = {chr(byte): bytes([byte]) for byte in _PRINTABLE} | {
    chr(0x100 + place): bytes([byte]) for place, byte in enumerate(_UNPRINTABLE)
}

# From a token to the UTF-8 that it stands for.
Notation = Callable[[str], bytes]


def readable_subwords(sentence: Sentence) -> list[str]:
    """Return a label for each position: `farm·` and `er` for `Ġfarm` and `er`. EOS stays."""
    notation, labels = _notation(sentence), []
    for word, tokens in _tokens_by_word(sentence):
        if word is None:
            labels += tokens
            continue
        *first, last = [_label(text) for text in _decode(tokens, notation)]
        labels += [*(label + CONTINUES for label in first), last]
    return labels


def _label(text: str) -> str:
    if text.isspace():
        return SPACE
    return text.strip() or REST


def _tokens_by_word(sentence: Sentence) -> list[tuple[int | None, list[str]]]:
    pairs = zip(sentence.word_of, sentence.subwords, strict=True)
    runs = groupby(pairs, key=lambda pair: pair[0])
    return [(word, [token for _, token in run]) for word, run in runs]


def _decode(tokens: Sequence[str], notation: Notation) -> list[str]:
    """Return each token's text. A character that is split goes to the token in which it begins."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    texts, begun_in = [""] * len(tokens), 0
    for place, token in enumerate(tokens):
        for byte in notation(token):
            unfinished, _ = decoder.getstate()
            if not unfinished:
                begun_in = place
            texts[begun_in] += decoder.decode(bytes([byte]))
    texts[begun_in] += decoder.decode(b"", final=True)
    return texts


def _notation(sentence: Sentence) -> Notation:
    """Return the notation in which the tokens spell most words. A dump does not name its own."""
    # Where a tokeniser's tokens were imported as they are, the words too have its sign for a space.
    for sign, notation in ("Ġ", _byte_level), ("▁", _sentencepiece):
        if sum(word.startswith(sign) for word in sentence.words) > len(sentence.words) / 3:
            return notation
    words = [(word, tokens) for word, tokens in _tokens_by_word(sentence) if word is not None]

    def merit(notation: Notation) -> tuple[int, int]:
        """Rank a decoding: by the words that it spells, and then by how short it is."""
        spelt = length = 0
        for word, tokens in words:
            text = "".join(_decode(tokens, notation)).strip()
            spelt += text.casefold() == sentence.words[word].casefold()
            length += len(text)
        return spelt, -length

    return max([_plain, _sentencepiece, _wordpiece, _suffixed, _byte_level], key=merit)


def _plain(token: str) -> bytes:
    return token.encode(errors="replace")


def _sentencepiece(token: str) -> bytes:
    if byte := re.fullmatch(r"<0x([0-9A-F]{2})>", token):
        return bytes.fromhex(byte[1])
    return _plain(token.replace("▁", " "))


def _wordpiece(token: str) -> bytes:
    return _plain(token.removeprefix("##") or token)


def _suffixed(token: str) -> bytes:
    return _plain(token.removesuffix("@@").removesuffix("</w>") or token)


def _byte_level(token: str) -> bytes:
    characters = token.removesuffix("</w>")
    return b"".join(_BYTE_OF.get(character, _plain(character)) for character in characters)
