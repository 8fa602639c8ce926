"""Aligns a Hugging Face tokeniser's subwords with given words, by their character offsets."""

import copy
import json
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import transformers

from balustrade.attention.settings import ModelSettings
from balustrade.attention.source import EOS_TEXT, Sentence
from balustrade.models.networks import is_multimodal, load_config
from balustrade.support.errors import BalustradeError, first_line
from balustrade.treebanks.reference import spaces_after

# A language tag, as in `de`, `de_DE` and `deu_Latn`.
_TAG = re.compile(r"[a-z]{2,3}(_[A-Z][A-Za-z]{1,3})?")
_ENGLISH = ("en", "en_XX", "eng_Latn")
# These families number their positions from 2.
_OFFSET_POSITIONS = ("roberta", "camembert", "mpnet", "longformer")
# This text shows whether a tokeniser folds case and accents. Stored parsers depend on it.
_SAMPLE = "The Café sold 1234 unremarkable things ."


@dataclass(frozen=True)
class Encoded:
    """A sentence as a model reads it, with the word of each subword."""

    sentence: Sentence
    ids: list[int]
    """All the ids that the model reads, special tokens included."""
    kept: list[int]
    """The places among `ids` of the sentence's positions: its subwords, and EOS if there is one.

    A subword that has characters of several words is there once for each.
    """


class _Piece(NamedTuple):
    """A subword, with the first and the last word that it is in. The prefix is word -1."""

    id: int
    first: int
    last: int

    @property
    def words(self) -> range:
        return range(max(self.first, 0), self.last + 1)


class Aligner:
    """Encodes words with a model's tokeniser, and knows which word each subword is part of."""

    def __init__(self, config: Any, tokeniser: Any, settings: ModelSettings) -> None:
        name, prefix = settings.tokeniser or settings.model, settings.prefix
        tokeniser = _with_language(name, tokeniser, settings.language)
        self.config, self._tokeniser, self._as_written = config, tokeniser, settings.as_written
        if settings.as_written and not tokeniser.is_fast:
            raise BalustradeError(
                f"{name}: cannot read `as_written`, since its tokeniser does not say which "
                "characters a subword has"
            )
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

    def encode(self, words: Sequence[str], text: str | None = None) -> Encoded:
        """Return the sentence's subwords and ids. Words that look like special tokens stay text.

        With `as_written`, the words have the spaces of `text`.
        """
        pieces = self._by_offsets(words, text) or self._word_by_word(words)
        # A word of which the tokeniser drops every character still needs a position.
        dropped = {*range(len(words))} - {word for piece in pieces for word in piece.words}
        unknown = self._tokeniser.unk_token_id or 0
        pieces += [_Piece(unknown, word, word) for word in dropped]
        pieces.sort(key=lambda piece: piece.first)
        ids = [*self._before, *(piece.id for piece in pieces)]
        numbered = enumerate(pieces, len(self._before))
        positions = sorted((word, place) for place, piece in numbered for word in piece.words)
        subwords = self._tokeniser.convert_ids_to_tokens([ids[place] for _, place in positions])
        word_of = [*(word for word, _ in positions), *[None] * len(self._eos)]
        return Encoded(
            Sentence(list(words), [*subwords, *[EOS_TEXT] * len(self._eos)], word_of),
            [*ids, *self._after],
            [place for _, place in positions] + [len(ids) + place for place in self._eos],
        )

    def length(self, words: Sequence[str], text: str | None = None) -> float:
        """Return the sentence's number of positions, or infinity if the model cannot read it."""
        encoded = self.encode(words, text)
        return len(encoded.kept) if len(encoded.ids) <= self.limit else float("inf")

    def _by_offsets(self, words: Sequence[str], text: str | None) -> list[_Piece] | None:
        """Return the subwords, or None without offsets or if one crosses a space that we added."""
        if not self._tokeniser.is_fast:
            return None
        own = spaces_after(words, text) if self._as_written and text else None
        spaces = [*(own or [True] * len(words))[:-1], False]
        spaced = [word + " " * space for word, space in zip(words, spaces, strict=False)]
        found = self._tokeniser(
            self._prefix + "".join(spaced),
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
        )
        starts = list(accumulate(map(len, spaced), initial=len(self._prefix)))[:-1]
        ends = [len(self._prefix) - 1]
        ends += [start + len(word) for start, word in zip(starts, words, strict=True)]
        pieces = []
        for id_, (start, end) in zip(found["input_ids"], found["offset_mapping"], strict=True):
            # A space belongs to the word after it.
            first = bisect_right(ends, start) - 1
            last = max(first, bisect_left(starts, end) - 1)
            if first == len(words) or (last > first and not own):
                return None
            pieces.append(_Piece(id_, first, last))
        return pieces if all(a.first <= b.first for a, b in pairwise(pieces)) else None

    def _word_by_word(self, words: Sequence[str]) -> list[_Piece]:
        """Cut without offsets, as Marian needs. Its tag, such as >>fr<<, is the prefix."""
        prefix = self._tokeniser(self._prefix.strip(), add_special_tokens=False)["input_ids"]
        found = self._tokeniser(
            [f" {word}" for word in words], add_special_tokens=False, split_special_tokens=True
        )
        numbered = enumerate([prefix, *found["input_ids"]], -1)
        return [_Piece(id_, word, word) for word, ids in numbered for id_ in ids]


def _with_language(name: str, tokeniser: Any, language: str | None) -> Any:
    """Return a tokeniser that writes the language's tag. One that has no tags stays as it is."""
    if not hasattr(tokeniser, "set_src_lang_special_tokens"):
        return tokeniser
    if language is None:
        if tokeniser.src_lang not in _ENGLISH:  # English is only the default
            return tokeniser
        raise BalustradeError(
            f"{name}: reads a tag for the sentence's language. Give it, as in `--language de`."
        )
    known = getattr(tokeniser, "lang_code_to_id", None) or tokeniser.get_added_vocab()
    tags = [tag for tag in known if _TAG.fullmatch(tag)]
    found = [language] if language in tags else _tags_of(language, tags)
    if len(found) != 1:
        raise BalustradeError(
            f"{name}: has {len(found) or 'no'} tags for the language {language!r}. Give one of its "
            f"own as `--language`, or under `tags` in the config: {', '.join(found or tags)}"
        )
    tagged = copy.deepcopy(tokeniser)
    tagged.src_lang = found[0]
    return tagged


def _tags_of(language: str, tags: list[str]) -> list[str]:
    from langcodes import standardize_tag  # slow to import

    def code(tag: str) -> str:
        """Return `de` for `deu_Latn` and `de_DE`, and `ar` for `arb_Arab`."""
        return standardize_tag(tag.partition("_")[0], macro=True)

    return [tag for tag in tags if _TAG.fullmatch(language) and code(tag) == code(language)]


def _no_tokeniser(name: str, reason: str) -> BalustradeError:
    return BalustradeError(
        f"{name}: has no tokeniser ({reason}). Name one in the `tokeniser` setting (--tokeniser on "
        "the command line), such as the model that it was trained from."
    )
