"""Measures a system head by head and layer by layer."""

import numpy as np

from balustrade.induction.methods import Method
from balustrade.induction.parser import Parser, baselines
from balustrade.protocols.metric import Floats, statistics
from balustrade.protocols.protocol import Protocol
from balustrade.results.rows import HeadsRow, Profile
from balustrade.results.study import Study
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.patterns import Patterns
from balustrade.scoring.scorer import Scorer
from balustrade.selection.candidates import candidate_counter
from balustrade.statistics import bootstrap
from balustrade.statistics.estimates import Estimate
from balustrade.threads import ordered_map


def describe_heads(study: Study, method: Method, protocol: Protocol) -> HeadsRow:
    """Measure the heads' patterns, and their F1: the paper's way, and in the way that is given."""
    parsers = dict.fromkeys([Parser(), Parser(method, protocol)])
    profiles = [profile(study.scorer(parser.protocol), parser) for parser in parsers]
    gold = list(study.scorer().gold())
    split = sum(each.words_split for each in gold) / sum(each.words_read for each in gold)
    patterns = Patterns.of_model(study.source.members[0])
    heads = patterns.heads([f1 for _, f1 in profiles[0].heads])
    return HeadsRow(
        study.system, study.reference_set, len(gold), split, heads, patterns.overall(), profiles
    )


def profile(scorer: Scorer, parser: Parser) -> Profile:
    """Score each head alone and each layer's heads together, with one sentence in memory."""
    source, protocol = scorer.source.members[0], scorer.protocol
    every_head = range(len(source.heads))
    layers = np.reshape(every_head, (source.layers, source.per_layer)).tolist()

    def count(gold: GoldSentence) -> Floats:
        """Return statistics x 1 x (heads + layers)."""
        counter = candidate_counter([gold], [parser.evidence(scorer.attention(gold))], protocol)
        counts = [counter.counts([], every_head, adding=True)]
        counts += [counter.counts(others, [first], adding=True) for first, *others in layers]
        return np.concatenate([statistics(each) for each in counts], axis=2)

    sentences = list(scorer.gold())
    counted = np.concatenate([*ordered_map(count, sentences, scorer.threads)], axis=1)
    resampled = protocol.measures(np.stack([bootstrap.totals(each) for each in counted])).f1
    f1 = [Estimate.of(column) for column in resampled.T]
    by_baseline = scorer.score(sentences, baselines(protocol))
    strongest = max(baselines(protocol), key=lambda each: by_baseline[each].f1)
    return Profile(
        parser.method.name,
        protocol,
        heads=list(zip(source.heads, f1[: len(every_head)], strict=True)),
        layers=list(zip(source.layer_numbers, f1[len(every_head) :], strict=True)),
        baseline=strongest.name,
        baseline_f1=by_baseline[strongest].f1,
        blind=parser.blindness(source),
    )
