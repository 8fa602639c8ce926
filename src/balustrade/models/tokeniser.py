"""Aligns a Hugging Face tokeniser's subwords with given words, by their character offsets."""

import json
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Self

import transformers

from balustrade.attention.settings import ModelSettings
from balustrade.attention.source import EOS_TEXT, Sentence
from balustrade.errors import BalustradeError, first_line
from balustrade.models.language_tags import with_language
from balustrade.models.networks import is_multimodal, load_config

# These number their positions from 2.
_OFFSET_POSITIONS = ("roberta", "camembert", "mpnet", "longformer")
# It shows whether a tokeniser folds case and accents. Stored parsers depend on it.
_SAMPLE = "The Café sold 1234 unremarkable things ."


@dataclass(frozen=True)
class Encoded:
    sentence: Sentence
    ids: list[int]
    """All that the model reads."""
    kept: list[int]
    """The places among `ids` of the sentence's positions: its subwords, and EOS if there is one."""


class Aligner:
    def __init__(self, config: Any, tokeniser: Any, settings: ModelSettings) -> None:
        name, prefix = settings.tokeniser or settings.model, settings.prefix
        tokeniser = with_language(name, tokeniser, settings.language)
        self.config, self._tokeniser = config, tokeniser
        probe = tokeniser("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        if all(special) or len(tokeniser) <= len(tokeniser.all_special_ids) + 1:
            raise _no_tokeniser(name, "it has no vocabulary")
        self._before, self._after = (
            ids[: special.index(0)],
            ids[len(ids) - special[::-1].index(0) :],
        )
        ends = tokeniser.eos_token_id, tokeniser.sep_token_id
        self._eos = [place for place, id_ in enumerate(self._after) if id_ in ends][:1]
        self._prefix = f"{prefix.strip()} " if prefix.strip() else ""
        of_text = config.text_config if is_multimodal(config) else config
        positions = getattr(of_text, "max_position_embeddings", None)
        if positions is None or positions < 0:
            self.limit = 1 << 30
        else:
            self.limit = positions
            if any(family in config.model_type for family in _OFFSET_POSITIONS):
                self.limit -= 2

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        config, name = load_config(settings), settings.tokeniser or settings.model
        revision = None if settings.tokeniser else settings.revision
        try:
            tokeniser = transformers.AutoTokenizer.from_pretrained(
                name, revision=revision, trust_remote_code=False
            )
        except Exception as error:  # transformers and the hub share no base class
            raise _no_tokeniser(name, first_line(error)) from None
        return cls(config, tokeniser, settings)

    @property
    def tokeniser(self) -> Any:
        return self._tokeniser

    def vocabulary_hash(self) -> str:
        """Return a hash of the subwords, and of how they cut a text. Added tokens do not count."""
        tokeniser = self._tokeniser
        pieces = tokeniser.convert_ids_to_tokens(list(range(tokeniser.vocab_size)))
        cut = tokeniser(_SAMPLE, add_special_tokens=False)["input_ids"]
        return f"{zlib.crc32(json.dumps([pieces, cut]).encode()):08x}"

    def add_sink(self) -> None:
        """Make sure that some token comes before the sentence, and is not kept."""
        tokeniser = self._tokeniser
        tokens = tokeniser.bos_token_id, tokeniser.eos_token_id, tokeniser.pad_token_id
        special = [id_ for id_ in tokens if id_ is not None]
        self._before = self._before or special[:1] or tokeniser("\n")["input_ids"][:1]

    def encode(self, words: Sequence[str]) -> Encoded:
        """Return the sentence's subwords and ids. Words that look like special tokens stay text."""
        prefix, *pieces = self._by_offsets(words) or self._word_by_word(words)
        # A word of which the tokeniser drops every character still needs a position.
        unknown = [self._tokeniser.unk_token_id or 0]
        pieces = [each or unknown for each in pieces]
        start, body = len(self._before) + len(prefix), [id_ for each in pieces for id_ in each]
        end = start + len(body)
        subwords = [*self._tokeniser.convert_ids_to_tokens(body), *[EOS_TEXT] * len(self._eos)]
        word_of: list[int | None] = [word for word, each in enumerate(pieces) for _ in each]
        return Encoded(
            Sentence(list(words), subwords, word_of + [None] * len(self._eos)),
            [*self._before, *prefix, *body, *self._after],
            [*range(start, end), *(end + place for place in self._eos)],
        )

    def length(self, words: Sequence[str]) -> float:
        """Return the sentence's number of positions, or infinity if the model cannot read it."""
        encoded = self.encode(words)
        return len(encoded.kept) if len(encoded.ids) <= self.limit else float("inf")

    def _by_offsets(self, words: Sequence[str]) -> list[list[int]] | None:
        """Return the prefix's ids, and each word's.

        None if there are no offsets, or a subword crosses.
        """
        if not self._tokeniser.is_fast:
            return None
        found = self._tokeniser(
            self._prefix + " ".join(words),
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
        )
        # The prefix is word 0. A space belongs to the word after it.
        ends = list(accumulate((len(word) + 1 for word in words), initial=len(self._prefix) - 1))
        owners = [bisect_right(ends, start) for start, _ in found["offset_mapping"]]
        pieces: list[list[int]] = [[] for _ in ends]
        for id_, owner, (_, end) in zip(
            found["input_ids"], owners, found["offset_mapping"], strict=True
        ):
            if owner == len(ends) or end > ends[owner] + 1:
                return None
            pieces[owner].append(id_)
        return pieces if all(a <= b for a, b in pairwise(owners)) else None

    def _word_by_word(self, words: Sequence[str]) -> list[list[int]]:
        """Return the same without offsets, as Marian needs. Its tag, as >>fr<<, is the prefix."""
        prefix = self._tokeniser(self._prefix.strip(), add_special_tokens=False)["input_ids"]
        found = self._tokeniser(
            [f" {word}" for word in words], add_special_tokens=False, split_special_tokens=True
        )
        return [prefix, *found["input_ids"]]


def _no_tokeniser(name: str, reason: str) -> BalustradeError:
    return BalustradeError(
        f"{name}: has no tokeniser ({reason}). Name one in the `tokeniser` setting (--tokeniser on "
        "the command line), such as the model that it was trained from."
    )
