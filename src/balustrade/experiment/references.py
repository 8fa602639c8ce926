"""Chooses the reference sentences that every system of a language is scored on."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from balustrade.corpus.split import sentence_key
from balustrade.corpus.subwords import Subwords
from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.syntax.reference import Reference

log = logging.getLogger(__name__)

# The number of positions that a model makes of a sentence's words.
Length = Callable[[Sequence[str]], float]


@dataclass
class Skipped:
    failed_parse: int = 0
    too_long: int = 0
    in_training: int = 0


def model_lengths(
    subwords: Iterable[StrPath], pretrained: Sequence[tuple[str, str]]
) -> list[Length]:
    """`pretrained` has each model's folder and prefix."""

    def length_with(model: Subwords) -> Length:
        return lambda words: len(model.encode(words))

    lengths = [length_with(Subwords.load(path)) for path in subwords]
    if pretrained:
        from balustrade.attention.offsets import Aligner  # loads transformers

        lengths += [Aligner(*each).length for each in pretrained]
    return lengths


def choose_references(
    references: Iterable[Reference],
    lengths: Sequence[Length],
    training: Iterable[str],
    sentences: int,
    max_length: int,
) -> tuple[list[Reference], Skipped]:
    """The first `sentences` that every model reads within `max_length`, and those passed over.

    The split keeps treebank sentences out of `training`. A treebank that was changed later
    retrains nothing, so any of its sentences that were trained on are passed over here.
    """
    trained_on = set(map(sentence_key, training))
    chosen: list[Reference] = []
    skipped = Skipped()
    for reference in references:
        if len(chosen) == sentences:
            break
        if not reference.words:
            skipped.failed_parse += 1
        elif any(length(reference.words) > max_length for length in lengths):
            skipped.too_long += 1
        elif sentence_key(" ".join(reference.words)) in trained_on:
            skipped.in_training += 1
        else:
            chosen.append(reference)
    account = (
        f"{skipped.failed_parse} failed parses, {skipped.too_long} sentences over "
        f"`extraction.max_length` ({max_length}) and {skipped.in_training} that were trained on"
    )
    if not chosen:
        raise BalustradeError(f"no reference sentence can be scored: there are only {account}")
    log.info("scoring %d sentences; skipped %s", len(chosen), account)
    if skipped.in_training:
        log.warning("to score those too, train without them: snakemake --forcerun split")
    return chosen, skipped
