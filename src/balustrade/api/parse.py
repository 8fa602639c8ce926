"""Applies a fitted parser to text, with no dump."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, tee
from pathlib import Path

from balustrade.api.arguments import Trees, as_path
from balustrade.api.attend import GivenSentences, given_sentences, text_of, with_texts
from balustrade.api.parsers import GivenParser, fitted_parser
from balustrade.attention.dump_writer import AttentionInMemory
from balustrade.attention.settings import Identity
from balustrade.attention.source import Attended, Pool
from balustrade.corpus.languages import language_name, language_named
from balustrade.corpus.tokenise import split_edges, words_of
from balustrade.induction.parser import Tree
from balustrade.models.loading import GivenModel, open_model
from balustrade.models.model import KeepStates, Model
from balustrade.probes.parser import AttentionParser, FittedParser
from balustrade.probes.states import StateProbe
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath
from balustrade.support.limits import MAX_LENGTH
from balustrade.treebanks.reference import Reference

log = logging.getLogger(__name__)

# As in UD_English-EWT, en_ewt-ud-train.conllu and en.mrg.
_NAMED_TREEBANK = re.compile(r"UD_([A-Za-z]+)-|([a-z]{2})_\w+-ud-|([A-Za-z]+)(?:\.|$)")
# Only a line that is already tokenised has these as words, and the rules would split them again.
_TOKENISED = re.compile(r"(?<!\S)(n['’]t|['’](s|re|ve|ll|d|m)|``|''|-[LR][RSC]B-)(?!\S)", re.I)


def parse(
    parser: GivenParser,
    *,
    sentences: GivenSentences | None = None,
    text: StrPath | None = None,
    reference: Trees | None = None,
    tokenise: str | None = None,
    language: str | None = None,
    model: GivenModel | None = None,
    tokeniser: StrPath | None = None,
    other_weights: bool = False,
    as_written: bool = False,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    device: str = "auto",
    threads: int | None = None,
) -> Iterator[Tree]:
    """Parse new sentences with a fitted parser, and yield their trees.

    Give exactly one of `sentences`, the file `text`, and the treebank `reference`. Text is split
    into words by the rules of its language, which is `tokenise`, `language`, or else the language
    of the parser's treebank. If none is known, only the punctuation is split off. The tree of a
    skipped sentence has no leaves.

    The parser loads the model that it was fitted on, unless `model` says where that is now. With
    `other_weights`, it may be another model of the same shape. The model reads the spacing that the
    parser was fitted with, unless you set `as_written`.
    """
    fitted = fitted_parser(parser, other_weights)
    if isinstance(fitted, AttentionParser) and fitted.control:
        raise BalustradeError(
            f"the parser was fitted on the control {fitted.control}, which is made from a dump. "
            "Apply it to one, with `extract --parser`."
        )
    if (model or tokeniser) and len(fitted.models) > 1:
        raise BalustradeError(
            "`model` and `tokeniser` stand for one, and this parser pools several"
        )
    if as_written and not all(own.as_written for own in fitted.models):
        log.warning("the parser was fitted without `as_written`, and may do worse with it")
        fitted = replace(fitted, models=tuple(replace(m, as_written=True) for m in fitted.models))
    trees = iter(given_sentences(sentences, text, reference, tokenise, encoding, language))
    if reference is None and tokenise is None:  # a list of words has no text, and stays as it is
        rules = _language_of(fitted, language)
        trees = (_tokenised(tree, rules) if tree.text else tree for tree in trees)
    if any(own.as_written for own in fitted.models):
        trees = with_texts(trees)
    if fitted.models[0].strip_punctuation:
        trees = (tree.without(tree.punctuation) for tree in trees)
    if (first := next(trees, None)) is None:
        return
    with ExitStack() as stack:
        models = []
        for own in fitted.models:
            in_language = replace(own, language=language or tokenise or own.language)
            given, settings = _model_to_open(in_language, model, other_weights)
            if tokeniser is not None:
                settings = replace(settings, tokeniser=str(tokeniser))
            try:
                models.append(stack.enter_context(open_model(given, settings, device, threads)))
            except BalustradeError as error:
                if model is not None or Path(own.model).is_dir():
                    raise
                raise BalustradeError(
                    f"{error} If the parser's model has moved, say where to with `--model`."
                ) from None
        fitted.check_models([each.identity for each in models], "`model`")
        *copies, for_leaves = tee(chain([first], trees), len(models) + 1)
        pairs = zip(models, copies, strict=True)
        states: KeepStates = "embeddings" if fitted.layer == 0 else fitted.layer is not None
        readers = [each.read(own_trees, max_length, states) for each, own_trees in pairs]
        for read, tree in zip(zip(*readers, strict=True), for_leaves, strict=True):
            yield _parse_sentence(fitted, models, read, tree)


def _language_of(parser: FittedParser, given: str | None) -> str | None:
    """Return the text's language, if there are rules for its words."""
    named = _NAMED_TREEBANK.match(parser.fitted_on.reference or "")
    clues = [given] if given else [parser.models[0].language, named and named[named.lastindex or 0]]
    codes = (language_named(clue) for clue in clues if clue)
    return next((code for code in codes if code and language_name(code) != code), None)


def _tokenised(sentence: Reference, language: str | None) -> Reference:
    line = " ".join(sentence.words)
    if language is None or _TOKENISED.search(line):
        return replace(sentence, words=split_edges(sentence.words))
    words = words_of(line, language)
    return replace(sentence, words=words, text=text_of(words, line))


def _model_to_open(
    own: Identity, given: GivenModel | None, other_weights: bool
) -> tuple[GivenModel, Identity]:
    """Return the model to open, and its settings."""
    if given is None:
        if not own.model:
            raise BalustradeError(
                "the parser was fitted on imported attention, so it has no model to load. "
                "Apply it to a dump, with `extract --parser`."
            )
        return own.model, own
    if (path := as_path(given)) is None:
        return given, replace(own, revision=None, tokeniser=None, precision="float32")
    return given, replace(own, model=str(path), revision=None if other_weights else own.revision)


def _parse_sentence(
    parser: FittedParser, models: Sequence[Model], read: Sequence[Attended], given: Reference
) -> Tree:
    """Parse one sentence, as each of the models has `read` it."""
    if not all(each.sentence.subwords for each in read):
        return parser.no_tree()
    members = [AttentionInMemory([own], m.origin) for m, own in zip(models, read, strict=True)]
    source = members[0] if len(members) == 1 else Pool(members)
    if why := parser.why_degenerate(source):
        raise BalustradeError(why)
    if isinstance(parser, StateProbe):  # only now is the width of the states known
        parser.check(source)
    return next(parser.parse(source, 1, [given]))
