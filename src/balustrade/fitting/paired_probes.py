"""Compares two sources by probes that were fitted on the same sentences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from balustrade.attention.heads import HeadNames, by_layer, choose_heads
from balustrade.errors import BalustradeError
from balustrade.fitting.fitter import Fitter
from balustrade.scoring.comparison import Comparison, of_one_shape, shared_sentences
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.scores import Scores, warn_if_few
from balustrade.statistics.max_t import corrected_changes


def compare_probes(
    a: Scorer, b: Scorer, first: int, skip: int, heads: HeadNames | None
) -> Comparison:
    """Fit on the `first` sentences that both can score, and compare on the others.

    Two models of one shape also get a probe on each layer alone.
    """
    in_a, in_b = shared_sentences(a, b, skip)
    if not 0 < first < len(in_a):
        raise BalustradeError(
            f"`first` is {first}, and both can score {len(in_a)} sentences: "
            "some must fit the probes, and some must be left to compare them on"
        )
    layers = [*by_layer(a.source.heads)] if of_one_shape(a, b) else []
    whole_a, *layers_a = _heldout(a, in_a, first, [heads, *layers])
    whole_b, *layers_b = _heldout(b, in_b, first, [heads, *layers])
    warn_if_few(whole_a.sentences)
    changes = []
    if layers:
        of_a, of_b = (np.transpose([s.resampled() for s in own]) for own in (layers_a, layers_b))
        changes = corrected_changes(layers, of_a, of_b, whole_a.sentences)
    titles = a.source.title, b.source.title
    return Comparison(titles, whole_a, whole_b, whole_a.minus(whole_b), changes, [])


def _heldout(
    scorer: Scorer,
    sentences: Sequence[GoldSentence],
    first: int,
    groups: Sequence[HeadNames | None],
) -> list[Scores]:
    """Return the scores of a probe on each group of heads."""
    source, rest = scorer.source, sentences[first:]
    fitter = Fitter(source, scorer.protocol, scorer.threads)
    chosen = (None if names is None else choose_heads(source.heads, names) for names in groups)
    probes = [fitter.probe(sentences[:first], scorer.references.name, heads) for heads in chosen]
    scores = scorer.score(rest, probes)
    return [replace(scores[probe], skipped=len(source) - len(rest)) for probe in probes]
