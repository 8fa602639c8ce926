"""Fits one system's parsers, and scores them all on the same held-out sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from balustrade.attention.heads import Head
from balustrade.induction.controls import CONTROLS
from balustrade.induction.methods import method_under
from balustrade.induction.parser import AnyParser, Baseline, Parser, as_spans
from balustrade.induction.protocols import Protocol
from balustrade.probes.fitter import Fitter, StateFitter
from balustrade.probes.kinds import EMBEDDINGS, NO_TREES, PROBE, STATES
from balustrade.probes.parser import AttentionParser, FittedParser
from balustrade.probes.states import StateProbe
from balustrade.probes.stored import read_parser, write_parser
from balustrade.scoring.counts import tally
from balustrade.scoring.scorer import DataSplit
from balustrade.scoring.scores import Scores
from balustrade.scoring.selection import (
    SearchSettings,
    find_heads,
    relation_heads,
    single_head_scores,
)
from balustrade.study.measuring import Study
from balustrade.study.rivals import BASELINE, RIVALS
from balustrade.study.rows import (
    ALL_HEADS,
    SELECTED_HEADS,
    ArcHeadsRow,
    Example,
    ParserRow,
    ProbeRow,
    Resampled,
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
    """The controls that the config asks for. Those that are rivals get parsers too."""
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
        division = DataSplit.of(self._scorer)
        count = min(settings.sentences, len(division.sentences) // 2)
        self.first, self._rest = division.first(count)

    def measure(self, rows: FittedRows) -> list[FittedParser]:
        """Add to the `rows`, and return the probe, after any parser that uses no trees."""
        own, layers = self._fit(None)
        # The parsers that read all layers, by what they read in place of the attention.
        parsers = {None: own} | {each: self._fit(each)[0] for each in self._controls()}
        on_vectors, state_layers = self._fit_vectors()
        parsers |= {on: {PROBE: probe} for on, probe in on_vectors.items()}
        everything = [each for by_kind in parsers.values() for each in by_kind.values()]
        scores = self._scorer.score_and_test(
            self._rest, [*everything, *layers.values(), *state_layers.values()]
        )
        reached = self.first[-1].index + 1 + self._study.reference_set.skipped.total
        language = self._study.system.language
        rows.parsers += [
            _row(self._study, each, scores, self._trees_seen(each), language, reached)
            for each in everything
        ]

        def resampled(probes: Mapping[str, AnyParser]) -> dict[str, Resampled]:
            return {name: scores[each].resampled().tolist() for name, each in probes.items()}

        row, protocol, trees = rows.parsers[-1], self._scorer.protocol, len(self.first)
        measured = row.system, row.reference, row.sentences, row.split_words
        readers = {control or PROBE: by_kind[PROBE] for control, by_kind in parsers.items()}
        readers[BASELINE] = Baseline(row.test.baseline, protocol)
        rows.probes.append(
            ProbeRow(
                *measured,
                protocol,
                layers=resampled(layers),
                constructions=tally(self._rest),
                found={name: tally(self._rest, scores[p].found) for name, p in readers.items()},
                example=self._example(own[PROBE]),
                trees=trees,
                state_layers=resampled(state_layers),
            )
        )
        if protocol.arcs and row.system.main_or_twin:
            uuas = zip(
                self._scorer.source.heads, single_head_scores(self._scorer, self._rest), strict=True
            )
            relations = relation_heads(self._scorer, self.first, self._rest)
            rows.arcs.append(ArcHeadsRow(*measured, list(uuas), relations, trees))
        kept = own.get(NO_TREES), own[PROBE]
        return [each for each in kept if isinstance(each, FittedParser)]

    def _controls(self) -> list[str]:
        """Return the controls that are rivals and read this system's dump.

        Those of a trained model are always fitted, and those of a twin if the settings ask.
        """
        system = self._study.system
        twin = None if system.trained else system.role
        wanted = CONTROLS if system.trained else self._settings.controls
        own = (kind.control for kind in RIVALS.values() if kind.twin == twin)
        return [control for control in own if control is not None and control in wanted]

    def _fit_vectors(self) -> tuple[dict[str, FittedParser], dict[str, FittedParser]]:
        """Return the probes on the embeddings and the hidden states, where the dump has those.

        The second result has a probe on each layer's hidden states.
        """
        source, reference = self._scorer.source, self._scorer.references.name
        probes: dict[str, FittedParser] = {}
        layers: dict[str, FittedParser] = {}
        for on in filter(source.holds, [EMBEDDINGS, STATES]):
            fitter = StateFitter(source, self._scorer.protocol, on)
            probes[on] = fitter.probe(self.first, reference)
            layers |= fitter.by_layer(self.first, reference)
        return probes, layers

    def _example(self, probe: AnyParser) -> Example:
        gold = min(self._rest, key=lambda g: max(abs(len(g.leaves) - EXAMPLE_WORDS), GIVE_OR_TAKE))
        words, tree = gold.leaves.tokens, probe.tree(self._scorer.attention(gold))
        if gold.arcs:
            return Example(words, _arcs(gold.arcs.heads), [], _arcs(tree.tolist()))
        labels = [label for _, _, label in gold.labelled()]
        return Example(words, as_spans(gold.reference), labels, as_spans(tree))

    def _fit(self, control: str | None) -> tuple[dict[str, AnyParser], dict[str, FittedParser]]:
        """Return the parsers that read all layers, by their kinds; and each layer's probe."""
        scorer, first, system = self._scorer, self.first, self._study.system
        fitter = Fitter(scorer.source, scorer.protocol, scorer.threads, control)
        probe = partial(fitter.probe, reference=scorer.references.name)
        plain = Parser(method_under(scorer.protocol, None), scorer.protocol, control=control)
        parsers: dict[str, AnyParser] = {ALL_HEADS: plain}
        searched = (
            self._settings.search and system.main_or_twin and not (control and system.trained)
        )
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
        if system.role == "untrained":
            return parsers, {}
        return parsers, fitter.by_layer(first, scorer.references.name)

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
        for protocol in possible_protocols(study, protocols):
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
    for protocol in possible_protocols(study, protocols):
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


def possible_protocols(study: Study, protocols: Sequence[Protocol]) -> list[Protocol]:
    """Leave out the protocols of arcs, unless every reference tree has arcs."""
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
    """Return a parser's row. `scored` has its scores, and those of the baselines."""
    scores = scored[parser]
    weights: list[tuple[Head, float]] = []
    kind, control, layer = ALL_HEADS, parser.signature(study.source).get("control"), None
    if isinstance(parser, StateProbe):
        kind, control, layer = PROBE, parser.on, parser.layer
    elif isinstance(parser, AttentionParser):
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
        control=control,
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
        las=scores.estimate("las") if scores.labelled else None,
        layer=layer,
    )
