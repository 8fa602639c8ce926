"""Fits one system's parsers, and scores them all on the same held-out sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from balustrade.attention.heads import Head, by_layer
from balustrade.induction.methods import method_under
from balustrade.induction.parser import AnyParser, Baseline, Parser, as_spans
from balustrade.induction.protocols import Protocol
from balustrade.probes.fitter import Fitter
from balustrade.probes.kinds import NO_TREES, PROBE
from balustrade.probes.parser import AttentionParser, FittedParser
from balustrade.probes.stored import read_parser, write_parser
from balustrade.scoring.counts import tally
from balustrade.scoring.scorer import Division
from balustrade.scoring.scores import Scores
from balustrade.scoring.selection import SearchSettings, find_heads, own_scores, relation_heads
from balustrade.study.measuring import Study
from balustrade.study.rivals import BASELINE
from balustrade.study.rows import (
    ALL_HEADS,
    SELECTED_HEADS,
    ArcHeadsRow,
    Example,
    ParserRow,
    ProbeRow,
)
from balustrade.support.files import StrPath, atomic
from balustrade.treebanks.reference import ROOT

# The example is the first held-out sentence of about so many words, whatever its score.
EXAMPLE_WORDS, GIVE_OR_TAKE = 9, 2


@dataclass(frozen=True)
class FittingSettings:
    sentences: int
    curve: Sequence[int]
    max_heads: int | None
    controls: Sequence[str]
    """Parsers are fitted on these too."""
    search: bool = True
    """Whether to set the heads that addition chooses beside a probe of arcs."""


@dataclass
class FittedRows:
    parsers: list[ParserRow] = field(default_factory=list)
    probes: list[ProbeRow] = field(default_factory=list)
    arcs: list[ArcHeadsRow] = field(default_factory=list)


class FittedStudy:
    """One protocol's parsers. Fitting takes the first sentences, but never more than half."""

    def __init__(self, study: Study, protocol: Protocol, settings: FittingSettings) -> None:
        self._study, self._settings, self._scorer = study, settings, study.scorer(protocol)
        division = Division.of(self._scorer)
        count = min(settings.sentences, len(division.sentences) // 2)
        self.first, self._rest = division.first(count)

    def measure(self, rows: FittedRows) -> list[FittedParser]:
        """Add to the `rows`, and return the probe, after any parser that uses no trees."""
        parsers, layers = self._fit(None)
        own = [parsers.get(NO_TREES), parsers[PROBE]]
        everything, probes = [*parsers.values()], {PROBE: parsers[PROBE]}
        for control in self._settings.controls:
            parsers = self._fit(control)[0]
            everything += parsers.values()
            probes[control] = parsers[PROBE]
        scores = self._scorer.score_and_test(self._rest, [*everything, *layers.values()])
        reached = self.first[-1].index + 1 + self._study.reference_set.skipped.total
        language = self._study.system.language
        rows.parsers += [
            _row(self._study, each, scores, self._trees_seen(each), language, reached)
            for each in everything
        ]
        row, protocol = rows.parsers[-1], self._scorer.protocol
        measured = row.system, row.reference, row.sentences, row.split_words
        readers = probes | {BASELINE: Baseline(row.test.baseline, protocol)}
        found = {name: tally(self._rest, scores[each].found) for name, each in readers.items()}
        by_layers = {name: scores[each].resampled().tolist() for name, each in layers.items()}
        example, trees = self._example(probes[PROBE]), len(self.first)
        rows.probes.append(
            ProbeRow(*measured, protocol, by_layers, tally(self._rest), found, example, trees)
        )
        if protocol.arcs and row.system.main_or_twin:
            uuas = zip(self._scorer.source.heads, own_scores(self._scorer, self._rest), strict=True)
            relations = relation_heads(self._scorer, self.first, self._rest)
            rows.arcs.append(ArcHeadsRow(*measured, list(uuas), relations, trees))
        return [each for each in own if isinstance(each, FittedParser)]

    def _example(self, probe: AnyParser) -> Example:
        gold = min(self._rest, key=lambda g: max(abs(len(g.leaves) - EXAMPLE_WORDS), GIVE_OR_TAKE))
        words, tree = gold.leaves.tokens, probe.tree(self._scorer.attention(gold))
        if gold.arcs:
            return Example(words, _arcs(gold.arcs.heads), [], _arcs(tree.tolist()))
        labels = [label for _, _, label in gold.labelled()]
        return Example(words, as_spans(gold.reference), labels, as_spans(tree))

    def _fit(self, control: str | None) -> tuple[dict[str, AnyParser], dict[str, AnyParser]]:
        """Return the parsers that read all layers, by their kinds; and each layer's probe."""
        scorer, first, system = self._scorer, self.first, self._study.system
        fitter = Fitter(scorer.source, scorer.protocol, scorer.threads, control)
        probe = partial(fitter.probe, reference=scorer.references.name)
        plain = Parser(method_under(scorer.protocol, None), scorer.protocol, control=control)
        parsers: dict[str, AnyParser] = {ALL_HEADS: plain}
        searched = self._settings.search and system.main_or_twin and control != "distance"
        if scorer.protocol.arcs and searched:
            search = SearchSettings(len(first), max_heads=self._settings.max_heads)
            parsers[SELECTED_HEADS] = find_heads(scorer, first, plain, "add", search)[0]
        if not _is_causal(self._study):
            parsers[NO_TREES] = fitter.without_trees(len(first), scorer.max_length)
        parsers[PROBE] = probe(first)
        if control:
            return parsers, {}
        fewer = sorted(size for size in self._settings.curve if size < len(first))
        parsers |= {f"{size} trees": probe(first[:size]) for size in fewer}
        layers = {} if system.role == "untrained" else by_layer(scorer.source.heads)
        return parsers, {name: probe(first, heads=heads) for name, heads in layers.items()}

    def _trees_seen(self, parser: AnyParser) -> int:
        if isinstance(parser, FittedParser):
            return len(parser.fitted_on.keys)
        return len(self.first) if isinstance(parser, Parser) and parser.heads else 0


def fit_system(
    study: Study, protocols: Sequence[Protocol], settings: FittingSettings, folder: StrPath
) -> FittedRows:
    """Write the parsers to `folder`, as PROTOCOL.probe.json and PROTOCOL.no-trees.json."""
    rows = FittedRows()
    with atomic(folder) as temporary:
        temporary.mkdir()
        for protocol in _possible(study, protocols):
            own = FittedStudy(study, protocol, settings)
            for parser in own.measure(rows) if own.first else ():
                name = f"{protocol.name}.{parser.kind.replace(' ', '-')}.json"
                write_parser(temporary / name, parser)
    return rows


def carry_over(
    study: Study, protocols: Sequence[Protocol], folders: Mapping[str, StrPath], reached: int
) -> Iterator[ParserRow]:
    """Score each language's probes, from its folder, on the sentences past the `reached`th.

    The treebanks may be translations of each other, so no probe may have seen any of them.
    """
    for protocol in _possible(study, protocols):
        files = {key: Path(each, f"{protocol.name}.probe.json") for key, each in folders.items()}
        probes = {language: read_parser(file) for language, file in files.items() if file.exists()}
        scorer = study.scorer(protocol)
        rest = [gold for gold in scorer.gold() if gold.index >= reached]
        if rest and probes:
            scores = scorer.score_and_test(rest, list(probes.values()))
            for language, probe in probes.items():
                yield _row(study, probe, scores, probe.fitted_on.sentences, language, reached)


def _arcs(heads: Sequence[int]) -> list[tuple[int, int]]:
    return [(word, head - 1) for word, head in enumerate(heads) if head != ROOT]


def _possible(study: Study, protocols: Sequence[Protocol]) -> list[Protocol]:
    has_arcs = all(tree.arcs for tree in study.references.trees if tree.words)
    return [protocol for protocol in protocols if has_arcs or not protocol.arcs]


def _is_causal(study: Study) -> bool:
    return all(member.causal for member in study.source.members)


def _row(
    study: Study,
    parser: AnyParser,
    scored: Mapping[AnyParser, Scores],
    trees: int,
    fitted_in: str,
    reached: int,
) -> ParserRow:
    """`scored` has the parser's scores, and the baselines'."""
    scores = scored[parser]
    weights: list[tuple[Head, float]] = []
    kind = ALL_HEADS
    if isinstance(parser, AttentionParser):
        kind = parser.kind
        weights = list(zip(study.source.heads, parser.head_weights().tolist(), strict=True))
    elif isinstance(parser, Parser) and parser.heads:
        kind, weights = SELECTED_HEADS, [(head, 1.0) for head in parser.heads]
    assert scores.test is not None
    return ParserRow(
        study.system,
        study.reference_set,
        scores.sentences,
        scores.split_words,
        protocol=scores.protocol,
        kind=kind,
        trees=trees,
        fitted_in=fitted_in,
        control=parser.signature(study.source).get("control"),
        score=scores.estimate(),
        uuas=scores.estimate("uuas") if scores.protocol.arcs else None,
        resampled=scores.resampled().tolist(),
        ceiling=scores.ceiling,
        test=scores.test,
        weights=weights,
        reached=reached,
        signature=scores.signature,
        blind=scores.blind,
        baseline=scored[Baseline(scores.test.baseline, scores.protocol)].estimate(),
        causal=_is_causal(study),
    )
