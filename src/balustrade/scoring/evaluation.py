"""Scores a dump's trees, or a baseline's, against reference trees."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from balustrade.attention.dump import Dump
from balustrade.attention.heads import HeadNames
from balustrade.errors import BalustradeError, check_choice
from balustrade.files import StrPath
from balustrade.induction.baselines import BASELINES
from balustrade.induction.extraction import choose_heads, tree_spans
from balustrade.scoring.crossing import Scores
from balustrade.spans import Span
from balustrade.syntax.alignment import align_words, subword_spans
from balustrade.syntax.treebank import read_treebank

log = logging.getLogger(__name__)

MAX_LENGTH = 256

# The reference's spans over subwords, by the index of the sentence in its dump.
Parses = dict[int, set[Span]]


def evaluate(
    dump: StrPath,
    reference: StrPath,
    *,
    heads: HeadNames | None = None,
    baseline: str | None = None,
    layer_means: bool = False,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
) -> Scores:
    """Score the trees of the named heads (all by default), or those of a baseline.

    `reference` has one tree for each of the dump's sentences. Failed parses, and sentences of
    more than `max_length` positions, are skipped and counted.
    """
    if baseline is not None:
        check_choice("baseline", baseline, BASELINES)
        if heads is not None or layer_means:
            raise BalustradeError("a baseline reads no attention: leave out heads and layer means")
    with Dump(dump) as opened:
        chosen = choose_heads(opened, heads, layer_means)
        parses = parse_trees(opened, reference, max_length, encoding)
        if baseline is None:
            scores = score_heads(opened, parses, chosen, layer_means)
        else:
            scores = Scores.total(
                Scores.of(BASELINES[baseline](len(opened.sentences[index].subwords)), parse)
                for index, parse in parses.items()
            )
        return replace(scores, skipped=len(opened.sentences) - len(parses))


def score_heads(
    dump: Dump,
    parses: Parses,
    heads: Sequence[int] | None,
    layer_means: bool = False,
) -> Scores:
    return Scores.total(
        Scores.of(tree_spans(dump.attention(index), heads, layer_means), parse)
        for index, parse in parses.items()
    )


def parse_trees(dump: Dump, reference: StrPath, max_length: int, encoding: str) -> Parses:
    """Align the reference with each sentence that can be scored."""
    references = read_treebank(reference, encoding=encoding).references
    if len(references) != len(dump.sentences):
        raise BalustradeError(
            f"{dump.path} has {len(dump.sentences)} sentences, "
            f"but {reference} has {len(references)} trees"
        )
    parses = {}
    failed = too_long = 0
    for index, (sentence, tree) in enumerate(zip(dump.sentences, references, strict=True)):
        if not tree.words:
            failed += 1
        elif len(sentence.subwords) > max_length:
            too_long += 1
        else:
            try:
                parses[index] = subword_spans(align_words(tree, sentence.words), sentence.word_of)
            except BalustradeError as error:
                raise BalustradeError(f"{reference}, tree {index + 1}: {error}") from None
    skipped = f"{failed} with a failed parse, {too_long} over {max_length} subwords"
    if not parses:
        raise BalustradeError(f"{dump.path}: no sentence can be scored: {skipped}")
    if failed or too_long:
        log.warning("skipped sentences: %s", skipped)
    return parses
