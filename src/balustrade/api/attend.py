"""Gets a model's attention over a text, or over a treebank's sentences."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, tee
from typing import Any, overload

from tqdm import tqdm

from balustrade.api.arguments import Trees, as_path, keep_attention, open_references
from balustrade.attention.dump_writer import AttentionInMemory
from balustrade.attention.settings import ModelSettings
from balustrade.corpus.sentences import read_sentences as read_text
from balustrade.corpus.tokenise import words_of_each
from balustrade.models.loading import GivenModel, open_model
from balustrade.models.model import KeepStates
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, refuse_to_overwrite
from balustrade.support.limits import MAX_LENGTH
from balustrade.treebanks.reference import Reference, join_words, spaces_after

log = logging.getLogger(__name__)
# Matches a character of a script that puts no spaces between words.
_is_unspaced = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uff65\U00020000-\U0003ffff]"
).match
GivenSentences = Iterable[str | Sequence[str]]


@overload
def attend(model: GivenModel, output: StrPath, **options: Any) -> int: ...
@overload
def attend(model: GivenModel, output: None = None, **options: Any) -> AttentionInMemory: ...
def attend(  # type: ignore[misc]  # the overloads leave the keywords to this signature
    model: GivenModel,
    output: StrPath | None = None,
    *,
    sentences: GivenSentences | None = None,
    text: StrPath | None = None,
    reference: Trees | None = None,
    limit: int | None = None,
    tokenise: str | None = None,
    language: str | None = None,
    prefix: str = "",
    sink: bool | None = None,
    as_written: bool = False,
    strip_punctuation: bool = False,
    untrained: int | None = None,
    context_free: bool = False,
    revision: str | None = None,
    tokeniser: StrPath | None = None,
    precision: str = "float32",
    states: KeepStates = False,
    hardened: bool = False,
    name: str | None = None,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    device: str = "auto",
    threads: int | None = None,
) -> int | AttentionInMemory:
    """Run a model over some sentences, and keep its attention.

    With an `output`, write a dump there and return the number of sentences. Without one, return the
    attention in memory.

    Give exactly one of `sentences`, the file `text`, and the treebank `reference`. Spaces separate
    the words, unless `tokenise` names the language of raw text. A sentence that is empty or too
    long keeps its place, but has no attention.

    With `states`, also keep each word's input embedding and its hidden state at each layer.
    `untrained` is a seed that gives the model random weights. With `context_free`, every layer
    computes its attention from the first layer's input. With `as_written`, the model reads a
    sentence's own spaces, and not one between every two words. A causal model first reads an extra
    token that absorbs spare attention, unless `sink` is False.
    """
    trees = given_sentences(sentences, text, reference, tokenise, encoding, language)
    if output is not None:
        refuse_to_overwrite(output, text, as_path(reference), as_path(model), tokeniser)
    if limit is not None and limit < 1:
        raise BalustradeError(f"`limit` is {limit}; give 1 or more")
    states = "embeddings" if states == "embeddings" else bool(states)
    if states is True and context_free:
        raise BalustradeError(
            "a context-free twin has no hidden states of its own: leave out `states`"
        )
    if as_written:
        trees = with_texts(trees)
    if strip_punctuation:
        trees = (tree.without(tree.punctuation) for tree in trees)
    settings = ModelSettings(
        model=str(as_path(model) or ""),
        revision=revision,
        tokeniser=None if tokeniser is None else str(tokeniser),
        prefix=prefix,
        language=language or tokenise,
        sink=sink is None or sink,
        untrained=untrained,
        context_free=context_free,
        precision=precision,
        as_written=as_written,
    )
    with open_model(model, settings, device, threads) as opened:
        origin = {**opened.origin, "strip_punctuation": strip_punctuation, "limit": limit}
        if name:
            origin["name"] = name
        if not as_written and origin["kind"] == "pretrained":
            trees = _warn_of_added_spaces(trees)
        read = opened.read(islice(trees, limit), max_length, states)
        shown = tqdm(read, "attending", total=limit, unit=" sentences", leave=False, disable=None)
        return keep_attention(shown, origin, output, hardened)


def given_sentences(
    sentences: GivenSentences | None,
    text: StrPath | None,
    reference: Trees | None,
    tokenise: str | None,
    encoding: str,
    language: str | None = None,
) -> Iterable[Reference]:
    """Return the sentences from whichever of the three was given. Text has trees without spans."""
    if sum(given is not None for given in (sentences, text, reference)) != 1:
        raise BalustradeError("give the sentences in one way: as a text, or as reference trees")
    if reference is not None:
        return open_references(reference, encoding).trees
    lines = read_text(str(text), language or tokenise, encoding) if sentences is None else sentences
    if isinstance(lines, str):
        lines = [lines]
    ahead, behind = tee(lines)
    found = words_of_each(ahead, tokenise, str(text or "the text"))
    return (
        Reference(words, [], text=text_of(words, line) if isinstance(line, str) else None)
        for words, line in zip(found, behind, strict=True)
    )


def text_of(words: Sequence[str], line: str) -> str:
    """Return the words with the line's spaces, but for those that segment Chinese and its like."""
    spaces = spaces_after([*map(_plain, words)], _plain(line)) or [True] * len(words)
    for index, (word, following) in enumerate(pairwise(words)):
        spaces[index] &= not (_is_unspaced(word[-1]) or _is_unspaced(following[0]))
    return join_words(words, spaces)


def _plain(text: str) -> str:
    """Make the two changes that tokenising makes."""
    return unicodedata.normalize("NFC", text).replace("’", "'")


def with_texts(trees: Iterable[Reference]) -> Iterator[Reference]:
    """Yield the trees, each with a text. One that has none gets spaces, and a warning."""
    warned = False
    for number, tree in enumerate(trees, 1):
        if tree.text is not None or not tree.words:
            yield tree
            continue
        if not warned:
            log.warning(
                "sentence %d is the first whose text as written is unknown: such sentences keep a "
                "space between words, except in a script that has none",
                number,
            )
            warned = True
        yield replace(tree, text=text_of(tree.words, " ".join(tree.words)))


def _warn_of_added_spaces(trees: Iterable[Reference]) -> Iterator[Reference]:
    """Yield the trees, and warn at the first that is mostly in a script without spaces."""
    rest = iter(trees)
    for tree in rest:
        yield tree
        if 2 * sum(bool(_is_unspaced(word[0])) for word in tree.words) > len(tree.words):
            log.warning(
                "this script has no spaces between words, but the model reads it with them. "
                "Give `--as-written` to leave them out."
            )
            break
    yield from rest
