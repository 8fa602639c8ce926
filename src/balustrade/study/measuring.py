"""Measures one system, as a whole and by head and layer, and gives the rows for the tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from balustrade.attention.source import AttentionSource
from balustrade.induction.methods import BALUSTERS, Method
from balustrade.induction.parser import AnyParser, Baseline, Parser, baselines
from balustrade.induction.protocols import PAPER, Floats, Protocol, statistics
from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import Estimate
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.patterns import Patterns
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.scores import Scores
from balustrade.scoring.search import candidate_counter
from balustrade.scoring.selection import SearchSettings, find_heads
from balustrade.study.rows import ChosenHeads, HeadsRow, Profile, ScoreRow, SelectionRow
from balustrade.study.subjects import ReferenceSet, System
from balustrade.support.threads import ordered_map
from balustrade.treebanks.reference import References


@dataclass(frozen=True)
class Study:
    system: System
    source: AttentionSource
    references: References
    reference_set: ReferenceSet
    max_length: int
    threads: int

    def scorer(self, protocol: Protocol = PAPER) -> Scorer:
        return Scorer(self.source, self.references, protocol, self.max_length, self.threads)

    def scores(
        self,
        protocols: Sequence[Protocol],
        methods: Sequence[Method],
        controls: Sequence[str],
        layer_means: bool,
    ) -> Iterator[ScoreRow]:
        """Score all heads: with each method, with each under each control, and each baseline.

        A trained system's verdict needs the paper's method on distance alone, so its row has that.
        """
        for protocol in protocols:
            scorer = self.scorer(protocol)
            parsers = [
                self._all_heads(method, protocol, layer_means, control)
                for control in (None, *controls)
                for method in methods
            ]
            rival = None
            if self.system.trained and not self.source.members[0].maxima_only:
                rival = self._all_heads(BALUSTERS, protocol, layer_means, "distance")
            unasked = [rival] if rival and rival not in parsers else []
            scores = scorer.score_and_test(scorer.gold(), [*parsers, *unasked])
            for parser in (each for each in scores if each not in unasked):
                row = self._row(parser, scores[parser])
                if rival and row.by_the_papers_method:
                    row = replace(row, on_controls={"distance": scores[rival].resampled().tolist()})
                yield row

    def heldout(
        self,
        protocols: Sequence[Protocol],
        methods: Sequence[Method],
        settings: SearchSettings,
        with_random: bool = False,
    ) -> Iterator[ScoreRow]:
        """Run head addition for each method, and score it on the sentences that took no part."""
        for protocol in protocols:
            scorer = self.scorer(protocol)
            first, rest = _split(scorer, settings)
            if not rest:
                continue
            everything = [self._all_heads(method, protocol) for method in methods]
            parsers = [find_heads(scorer, first, each, "add", settings)[0] for each in everything]
            rivals = {}
            if with_random:
                for parser in parsers:
                    on_random = replace(parser, heads=None, control="random")
                    rivals[parser] = find_heads(scorer, first, on_random, "add", settings)[0]
            scores = scorer.score_and_test(rest, [*parsers, *rivals.values()])
            for parser in parsers:
                row = self._row(parser, scores[parser], _chosen(parser, first, settings))
                if with_random:
                    resampled = scores[rivals[parser]].resampled().tolist()
                    row = replace(row, on_controls={"random": resampled})
                yield row

    def selection(
        self, direction: str, settings: SearchSettings, layer_means: bool
    ) -> SelectionRow:
        """Run one of the paper's searches, and set its heads against all heads (for Table 3)."""
        scorer = self.scorer()
        first, rest = _split(scorer, settings)
        parser, curve = find_heads(scorer, first, Parser(), direction, settings)
        everything = self._all_heads(BALUSTERS, PAPER, layer_means)
        parts = [scorer.score(part, [parser, everything]) for part in (first, rest) if part]
        selected = Scores.joined([part[parser] for part in parts])
        unselected = Scores.joined([part[everything] for part in parts])
        chosen = _chosen(parser, first, settings)
        return SelectionRow(
            self.system,
            self.reference_set,
            selected.sentences,
            selected.split_words,
            direction=direction,
            chosen=chosen,
            best=parts[0][parser].estimate(chosen.objective).value,
            curve=curve,
            layers=self.source.members[0].layer_numbers,
            precision_gain=selected.minus(unselected, "precision"),
            recall_gain=selected.minus(unselected, "recall"),
            f1_gain=selected.minus(unselected),
            heldout_f1_gain=parts[1][parser].minus(parts[1][everything]) if rest else None,
            signature=parts[-1][parser].signature,
        )

    def _all_heads(
        self,
        method: Method,
        protocol: Protocol,
        layer_means: bool = False,
        control: str | None = None,
    ) -> Parser:
        """Return the parser with all heads. Layer means go only with the paper's own."""
        means = layer_means and method == BALUSTERS and protocol == PAPER
        parser = Parser(method, protocol, None, means, control)
        parser.check(self.source)
        return parser

    def _row(
        self, parser: AnyParser, scores: Scores, chosen: ChosenHeads | None = None
    ) -> ScoreRow:
        named = parser.signature(self.source)
        method, control = str(named["method"]), named.get("control")
        detailed = control is None and chosen is None
        return ScoreRow(
            self.system,
            self.reference_set,
            scores.sentences,
            scores.split_words,
            protocol=scores.protocol,
            method=method,
            is_baseline=isinstance(parser, Baseline),
            control=control,
            chosen=chosen,
            precision=scores.estimate("precision"),
            recall=scores.estimate("recall"),
            f1=scores.estimate("f1"),
            corpus_f1=scores.estimate("corpus_f1"),
            right_branching=scores.estimate("right_branching"),
            reference_right_branching=scores.estimate("reference_right_branching"),
            by_label=scores.by_label() if detailed else [],
            by_length=scores.by_length() if detailed else [],
            test=scores.test,
            signature=scores.signature,
            ceiling=scores.ceiling,
            resampled=scores.resampled().tolist(),
            on_controls={},
            blind=scores.blind,
        )


def _split(
    scorer: Scorer, settings: SearchSettings
) -> tuple[list[GoldSentence], list[GoldSentence]]:
    """Return the sentences that choose the heads, and those that are held out."""
    scored = list(scorer.gold())
    return scored[: settings.sentences], scored[settings.sentences :]


def _chosen(parser: Parser, first: Sequence[GoldSentence], settings: SearchSettings) -> ChosenHeads:
    return ChosenHeads(parser.heads or (), settings.objective_under(parser.protocol), len(first))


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
        blind=parser.why_degenerate(source),
    )
