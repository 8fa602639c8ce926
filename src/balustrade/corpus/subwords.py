"""Learns a BPE vocabulary, and stores sentences as subword ids."""

import io
import logging
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import sentencepiece
from numpy.typing import NDArray

from balustrade.support.errors import BalustradeError, cause, check_version
from balustrade.support.files import StrPath, atomic

log = logging.getLogger(__name__)

PAD, UNK, BOS, EOS, VERSION_ID = range(5)
VERSION = 1
# The format's version is the name of a control piece, so the file stays plain sentencepiece.
_VERSION_PIECE = "<balustrade-subwords:{}>"
# sentencepiece's sign for a space. In a word it has to be spelt in bytes.
_SPACE_SIGN = "▁"
# sentencepiece's own limit on a piece's characters, and the highest that it takes.
LONGEST_PIECE, _NO_LIMIT = 16, 512


class Subwords:
    """A BPE vocabulary, kept as a sentencepiece model."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self.encode_word = lru_cache(maxsize=1 << 19)(self._encode_word)

    @classmethod
    def learn(
        cls,
        lines: Iterable[str],
        size: int,
        setting: str = "subwords.size",
        exact: bool = True,
        longest_piece: int | None = LONGEST_PIECE,
    ) -> Self:
        """Learn `size` subwords from tokenised lines. An error names `setting` as the cause.

        Unless the size is `exact`, it shrinks to fit a small corpus, and grows to hold a large
        alphabet. `longest_piece` is in characters, and None sets no limit.
        """
        counts = Counter(word for line in lines for word in line.split())
        try:
            return cls(_train(counts, size, longest_piece))
        except RuntimeError as error:
            message = str(error)
        if most := re.search(r"value <= (\d+)", message):
            problem = f"the corpus is too small for {size} subwords"
            advice, possible = f"{most[1]} or less", int(most[1])
        elif least := re.search(r"required_chars\. \d+ vs (\d+)", message):
            problem = f"{size} subwords cannot hold the alphabet"
            advice, possible = f"{least[1]} or more", int(least[1])
        else:
            raise BalustradeError(f"BPE could not be learnt: {message}")
        if exact:
            raise BalustradeError(f"{problem}: set `{setting}` to {advice}, or to null")
        log.info("%s, so the vocabulary has %d", problem, possible)
        return cls(_train(counts, possible, longest_piece))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        try:
            subwords = cls(Path(path).read_bytes())
            version = re.fullmatch(_VERSION_PIECE.format(r"(\d+)"), subwords.piece(VERSION_ID))
            for index in range(len(subwords)):  # each must be text
                subwords.piece(index)
        except (OSError, RuntimeError, IndexError, ValueError) as error:
            raise BalustradeError(f"{path}: is no whole subword model: {cause(error)}") from None
        if version is None:
            raise BalustradeError(f"{path}: is not one of balustrade's subword models")
        check_version(path, int(version[1]), VERSION)
        return subwords

    def save(self, path: StrPath) -> None:
        with atomic(path) as temporary:
            temporary.write_bytes(self.model)

    def __len__(self) -> int:
        return int(self._processor.get_piece_size())

    def piece(self, index: int) -> str:
        return str(self._processor.id_to_piece(index))

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return a sentence's subwords, and EOS."""
        return [index for word in words for index in self.encode_word(word)] + [EOS]

    def decode(self, ids: Sequence[int]) -> str:
        """Return the words, with spaces between them."""
        return str(self._processor.decode(list(ids))).removeprefix(" ")

    def _encode_word(self, word: str) -> tuple[int, ...]:
        first, *rest = f" {word}".split(_SPACE_SIGN)
        ids = self._processor.encode(first)
        for part in rest:
            ids += [self._processor.piece_to_id(f"<0x{b:02X}>") for b in _SPACE_SIGN.encode()]
            ids += self._processor.encode(part)
        return tuple(ids)


def _train(counts: Counter[str], size: int, longest_piece: int | None) -> bytes:
    model = io.BytesIO()
    # The file records each option that is given, and another file would mean training again.
    limit: dict[str, Any] = {"max_sentencepiece_length": longest_piece or _NO_LIMIT}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f" {word}\t{count}" for word, count in counts.items()),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        normalization_rule_name="identity",
        byte_fallback=True,
        character_coverage=0.9999,
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        # The tokeniser has set the words, and BPE may join anything inside one.
        split_by_unicode_script=False,
        pad_id=PAD,
        unk_id=UNK,
        bos_id=BOS,
        eos_id=EOS,
        control_symbols=[_VERSION_PIECE.format(VERSION)],
        minloglevel=2,
        **({} if longest_piece == LONGEST_PIECE else limit),
    )
    return model.getvalue()


class EncodedSentences:
    """Many sentences' subword ids in one array. Each sentence ends in EOS."""

    def __init__(self, ids: NDArray[np.int32]) -> None:
        self.ids = ids
        ends = np.flatnonzero(ids == EOS) + 1
        self.lengths = np.diff(ends, prepend=0)
        self._starts = ends - self.lengths

    @classmethod
    def of(cls, sentences: Iterable[Sequence[int]]) -> Self:
        ids = array("i")
        for sentence in sentences:
            ids.extend(sentence)
        return cls(np.frombuffer(ids, np.int32))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls(np.asarray(np.load(path, mmap_mode="r")))

    def save(self, path: StrPath) -> None:
        with atomic(path) as temporary, temporary.open("wb") as file:
            np.save(file, self.ids)

    def __len__(self) -> int:
        return len(self.lengths)

    def padded(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return the chosen sentences as rows, filled up with PAD."""
        lengths = self.lengths[indices, None]
        steps = np.arange(lengths.max())
        positions = self._starts[indices, None] + np.minimum(steps, lengths - 1)
        return np.where(steps < lengths, self.ids[positions], PAD).astype(np.int64)
