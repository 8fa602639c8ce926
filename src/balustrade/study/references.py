"""Chooses the reference sentences that every system of a language is scored on."""

import heapq
import logging
import random
from collections.abc import Callable, Iterable, Sequence

from balustrade.corpus.parallel import sentence_key
from balustrade.study.subjects import Skipped
from balustrade.support.errors import BalustradeError
from balustrade.support.limits import FITTING_SENTENCES
from balustrade.treebanks.reference import TRAIN, Reference, heldout_part

log = logging.getLogger(__name__)

# A sample draws more than it needs, since some sentences cannot be scored.
DRAWN_PER_SENTENCE = 10

# The number of positions that a model makes of a sentence's words, and its text if that is known.
Length = Callable[[Sequence[str], str | None], float]


def choose_references(
    references: Iterable[Reference],
    lengths: Sequence[Length],
    training: Iterable[str],
    sentences: int,
    max_length: int,
    fitting: int = FITTING_SENTENCES,
    sample_seed: int | None = None,
) -> tuple[list[Reference], Skipped]:
    """Return `sentences` that every model reads within `max_length`, and count those passed over.

    They are the first ones, or with a seed a random sample. A treebank with parts gives `fitting`
    of them from `train`, and the rest from `test` or `dev`. `references` is read more than once.

    The split keeps treebank sentences out of `training`. A treebank that was changed later
    retrains nothing, so any of its sentences that were trained on are passed over here.
    """
    trained_on = set(map(sentence_key, training))
    heldout = heldout_part(each.part for each in references)
    ends = {TRAIN: min(fitting, sentences // 2), heldout: sentences} if heldout else {"": sentences}
    chosen: list[Reference] = []
    failed_parse = too_long = in_training = 0
    for part, end in ends.items():
        candidates: Iterable[Reference] = (r for r in references if not part or r.part == part)
        if sample_seed is not None:
            candidates = _drawn(candidates, DRAWN_PER_SENTENCE * sentences, sample_seed)
        for reference in candidates:
            if len(chosen) == end:
                break
            if not reference.words:
                failed_parse += 1
            elif any(length(reference.words, reference.text) > max_length for length in lengths):
                too_long += 1
            elif sentence_key(" ".join(reference.words)) in trained_on:
                in_training += 1
            else:
                chosen.append(reference)
    account = (
        f"{failed_parse} failed parses, {too_long} sentences over "
        f"`extraction.max_length` ({max_length}) and {in_training} that were trained on"
    )
    if not chosen:
        raise BalustradeError(f"no reference sentence can be scored: there are only {account}")
    log.info("scoring %d sentences; skipped %s", len(chosen), account)
    if in_training:
        log.warning("to score those too, train without them: snakemake --forcerun split")
    return chosen, Skipped(failed_parse, too_long, in_training)


def _drawn(references: Iterable[Reference], most: int, seed: int) -> list[Reference]:
    """Return a sample in random order, without holding the whole treebank in memory."""
    generator = random.Random(seed)
    return heapq.nsmallest(most, references, key=lambda _: generator.random())


def share_in_corpus(references: Sequence[Reference], corpus: Iterable[str]) -> float:
    """Return the share of the references whose sentence is a line of the corpus."""
    keys = [sentence_key(" ".join(reference.words)) for reference in references]
    found = set(keys).intersection(map(sentence_key, corpus))
    return sum(key in found for key in keys) / len(keys)
