"""Gets a model's attention over a text, or over a treebank's sentences."""

from collections.abc import Iterable, Sequence
from itertools import islice, tee
from typing import TypedDict, Unpack, overload

from tqdm import tqdm

from balustrade.api.arguments import Trees, as_path, keep_attention, open_references
from balustrade.attention.dump_writer import AttentionInMemory
from balustrade.attention.settings import ModelSettings
from balustrade.corpus.sentences import read_sentences as read_text
from balustrade.corpus.tokenise import words_of_each
from balustrade.models.loading import GivenModel, open_model
from balustrade.models.model import KeepStates
from balustrade.models.spacing import text_of, warn_of_our_spaces, with_texts
from balustrade.support.errors import MAX_LENGTH, BalustradeError
from balustrade.support.files import StrPath, refuse_to_overwrite
from balustrade.treebanks.reference import Reference

GivenSentences = Iterable[str | Sequence[str]]


class _Options(TypedDict, total=False):
    """The keywords of `attend`, for the two overloads that tell its results apart."""

    sentences: GivenSentences | None
    text: StrPath | None
    reference: Trees | None
    limit: int | None
    tokenise: str | None
    language: str | None
    prefix: str
    sink: bool | None
    as_written: bool
    strip_punctuation: bool
    untrained: int | None
    context_free: bool
    revision: str | None
    tokeniser: StrPath | None
    precision: str
    states: KeepStates
    hardened: bool
    name: str | None
    max_length: int
    encoding: str
    device: str
    threads: int | None


@overload
def attend(model: GivenModel, output: StrPath, **options: Unpack[_Options]) -> int: ...
@overload
def attend(
    model: GivenModel, output: None = None, **options: Unpack[_Options]
) -> AttentionInMemory: ...
def attend(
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
    """Write a dump and return the number of sentences; or, with no output, return the attention.

    The model reads `sentences`, the lines of `text`, or the words of the trees in `reference`.
    Spaces separate words, unless `tokenise` names the language of raw text. A sentence that is
    empty or too long keeps its place, without attention. `untrained` is a seed for random weights.
    With `context_free`, every layer attends from the first layer's input. With `as_written`, the
    model reads a sentence's own spaces, and not one between each two words. A causal model first
    reads a token that takes its idle attention and is then dropped, unless `sink` is False.
    With `states`, each word's input embedding and its hidden state at each layer are kept too.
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
            trees = warn_of_our_spaces(trees)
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
