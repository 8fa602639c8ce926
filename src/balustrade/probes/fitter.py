"""Fits a parser to the first sentences of a source, and scores it on the others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from balustrade.attention.heads import Head, by_layer
from balustrade.attention.settings import Identity
from balustrade.attention.source import AttentionSource, States
from balustrade.induction.chart_kernels import Integers
from balustrade.induction.controls import CONTROLS
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.protocols import Leaves, Protocol
from balustrade.probes.arcs import ArcFeatures
from balustrade.probes.features import Features, Weights, fit_to_own_trees, fit_to_trees
from balustrade.probes.kinds import ATTENTION, INPUTS, STATES
from balustrade.probes.linear import PASSES, Labeller, Matrix
from balustrade.probes.parser import FEATURES, AttentionParser, FittedOn, FittedParser
from balustrade.probes.states import StateProbe, arc_inputs, fit_pairs, require_states, word_inputs
from balustrade.probes.stored import write_parser
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import DataSplit, Scorer
from balustrade.scoring.scores import Scores
from balustrade.scoring.selection import Repeats, Stability
from balustrade.support.errors import BalustradeError, check_choice
from balustrade.support.files import StrPath
from balustrade.support.threads import ordered_map

if TYPE_CHECKING:
    import pandas as pd

# So many of the heads with the largest weights count as chosen.
STRONGEST = 10
# The layer of the states is chosen by fits of so many passes.
TRIAL_PASSES = 3
# None stands for all.
Heads = Sequence[Head] | None


@dataclass(frozen=True, repr=False)
class Fit:
    """The result of `fit`: a parser, and its held-out scores."""

    parser: FittedParser
    heldout: Scores | None
    """Its scores on the other sentences, if they have trees, with a test against the baselines."""
    stability: Stability | None = None

    def __repr__(self) -> str:
        return f"{self.parser}\nheld out: {self.heldout or 'nothing'}"

    @property
    def heads(self) -> list[str]:
        """The heads with the largest weights. A probe on states or embeddings has none."""
        return [*map(str, _strongest_heads(self.parser))]

    def save(self, path: StrPath) -> None:
        write_parser(path, self.parser)

    def summary(self) -> dict[str, Any]:
        """Return what `balustrade fit --json` prints."""
        summary: dict[str, Any] = {
            "kind": self.parser.kind,
            "protocol": self.parser.protocol.name,
            "on": self.parser.on,
            "layer": self.parser.layer,
            "fitted_on": self.parser.fitted_on.sentences,
            "heads": self.heads,
            "heldout": self.heldout.summary() if self.heldout else None,
        }
        if self.stability:
            summary["stability"] = self.stability.summary()
        return summary

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each measure of the held-out scores, as `Scores` does."""
        if self.heldout is None:
            raise BalustradeError(
                "no sentence was held out, so there are no scores: give a reference with more "
                "trees than `first`"
            )
        return self.heldout.to_frame()


class Fitter:
    """Fits parsers to a source, or to a control in its place; on some heads, or on all."""

    def __init__(
        self,
        source: AttentionSource,
        protocol: Protocol,
        threads: int | None,
        control: str | None = None,
    ) -> None:
        if control is not None:
            check_choice("control", control, CONTROLS)
        self._source, self._protocol, self._control = source, protocol, control
        source.require_full_matrices()
        self._kind, self._threads = _features(protocol), threads
        # By the sentence's index and its leaves' words, so that several fits share them.
        self._made: dict[tuple[int, tuple[int, ...]], Features] = {}

    def probe(
        self, sentences: Sequence[GoldSentence], reference: str, heads: Heads = None
    ) -> AttentionParser:
        """Fit a parser to the trees of the sentences. `reference` is their treebank's name."""
        parser = self._unlabelled(sentences, reference, heads)
        if not self._protocol.arcs:
            return parser
        used = [parser.heads[place] for place in parser.used_heads]
        features = self._features_of([(gold.index, gold.leaves) for gold in sentences], used)

        def inputs(number: int, arcs: Integers) -> Matrix:
            own = features[number]
            assert isinstance(own, ArcFeatures)
            return own.label_inputs(arcs, self._control == "mirrored")

        return replace(parser, labeller=Labeller.fit([g.arcs for g in sentences if g.arcs], inputs))

    def by_layer(
        self, sentences: Sequence[GoldSentence], reference: str
    ) -> dict[str, FittedParser]:
        """Fit a probe on each layer's heads alone. These give no relations."""
        layers = by_layer(self._source.heads).items()
        return {name: self._unlabelled(sentences, reference, heads) for name, heads in layers}

    def _unlabelled(
        self, sentences: Sequence[GoldSentence], reference: str, heads: Heads
    ) -> AttentionParser:
        features = self._features_of([(gold.index, gold.leaves) for gold in sentences], heads)
        targets = (self._kind.target(gold, self._control == "mirrored") for gold in sentences)
        examples = list(zip(features, targets, strict=True))
        weights = fit_to_trees(examples, len(heads or self._source.heads), self._threads)
        return self._parser(weights, heads, _fitted_on(sentences, reference))

    def without_trees(self, first: int, max_length: int, heads: Heads = None) -> AttentionParser:
        """Fit a parser to its own trees. It reads a mirrored sentence as the mirrored tree."""
        if not (sentences := list(islice(self._readable(max_length), first))):
            raise BalustradeError(
                f"{self._source.title}: has no sentence of two words or more to fit on"
            )
        features = self._features_of(sentences, heads)
        weights = fit_to_own_trees(features, len(heads or self._source.heads), self._threads)
        return self._parser(weights, heads, FittedOn(None, len(sentences)))

    def forget(self) -> None:
        """Free the features of the sentences so far."""
        self._made.clear()

    def _readable(self, max_length: int) -> Iterator[tuple[int, Leaves]]:
        for index in range(len(self._source)):
            sentences = self._source.sentences(index)
            leaves = self._protocol.leaves(sentences[0])
            if len(leaves) > 1 and all(0 < len(each.subwords) <= max_length for each in sentences):
                yield index, leaves

    def _features_of(self, sentences: Iterable[tuple[int, Leaves]], heads: Heads) -> list[Features]:
        places = self._source.indices(heads or self._source.heads)
        count = len(self._source.heads)

        def features(sentence: tuple[int, Leaves]) -> Features:
            index, leaves = sentence
            key = index, tuple(leaves.word_of)
            if key not in self._made:
                attention = SentenceAttention(self._source, index, leaves)
                self._made[key] = self._kind(attention.between_leaves(self._control))
            every_head = self._made[key]
            return every_head.of_heads(places) if len(places) < count else every_head

        return list(ordered_map(features, sentences, self._threads))

    def _parser(self, weights: Weights, heads: Heads, fitted_on: FittedOn) -> AttentionParser:
        """Return the parser, with weights of 0 for the heads that it was not fitted on."""
        source = self._source
        everywhere = np.zeros((len(weights), len(source.heads)), np.float32)
        everywhere[:, source.indices(heads or source.heads)] = weights
        models = _models(source)
        return AttentionParser(self._protocol, models, everywhere, fitted_on, control=self._control)


class StateFitter:
    """Fits probes to a source's hidden states, or to its embeddings."""

    def __init__(self, source: AttentionSource, protocol: Protocol, on: str) -> None:
        require_states(source, on)
        self._source, self._protocol, self._kind = source, protocol, _features(protocol)
        self._layers = range(1, source.states_shape[0]) if on == STATES else range(1)
        # By the sentence's index; and by the indices of all the sentences, with the layer.
        self._states: dict[int, States] = {}
        self._fitted: dict[tuple[tuple[int, ...], int], StateProbe] = {}

    def probe(
        self, sentences: Sequence[GoldSentence], reference: str, heads: Heads = None
    ) -> StateProbe:
        """Fit a probe on the layer that has the lowest loss after a short fit to the sentences."""
        assert heads is None
        layer = self._layers[0]
        if len(self._layers) > 1:
            layer = min(self._layers, key=lambda each: self._fit(sentences, each, TRIAL_PASSES)[1])
        probe = self._unlabelled(sentences, reference, layer)

        def inputs(number: int, arcs: Integers) -> Matrix:
            return arc_inputs(self._inputs(sentences[number], layer), arcs)

        return replace(probe, labeller=Labeller.fit([g.arcs for g in sentences if g.arcs], inputs))

    def by_layer(
        self, sentences: Sequence[GoldSentence], reference: str
    ) -> dict[str, FittedParser]:
        """Fit a probe on each layer's states. These give no relations."""
        return {f"L{n}": self._unlabelled(sentences, reference, n) for n in self._layers if n}

    def forget(self) -> None:
        """Free the states and the probes of the sentences so far."""
        self._states.clear()
        self._fitted.clear()

    def _unlabelled(
        self, sentences: Sequence[GoldSentence], reference: str, layer: int
    ) -> StateProbe:
        key = tuple(gold.index for gold in sentences), layer
        if key not in self._fitted:
            weights, _ = self._fit(sentences, layer, PASSES)
            models, fitted_on = _models(self._source), _fitted_on(sentences, reference)
            self._fitted[key] = StateProbe(self._protocol, models, weights, fitted_on, layer=layer)
        return self._fitted[key]

    def _fit(
        self, sentences: Sequence[GoldSentence], layer: int, passes: int
    ) -> tuple[Matrix, float]:
        inputs = [self._inputs(gold, layer) for gold in sentences]
        return fit_pairs(inputs, [*map(self._kind.target, sentences)], self._protocol, passes)

    def _inputs(self, gold: GoldSentence, layer: int) -> Matrix:
        if gold.index not in self._states:
            self._states[gold.index] = self._source.states(gold.index)[: self._layers.stop].copy()
        return word_inputs(self._states[gold.index][layer], gold.leaves, self._protocol)


AnyFitter = Fitter | StateFitter


def check_on(on: str, **of_attention: object) -> None:
    """Refuse an unknown input to probe, and the options that only the attention has."""
    check_choice("input for a probe", on, INPUTS)
    for option, value in of_attention.items():
        if on != ATTENTION and value is not None:
            raise BalustradeError(f"`{option}` is for a probe on attention, and this is on {on}")


def fitter_of(scorer: Scorer, on: str, control: str | None = None) -> AnyFitter:
    if on == ATTENTION:
        return Fitter(scorer.source, scorer.protocol, scorer.threads, control)
    return StateFitter(scorer.source, scorer.protocol, on)


def fit_and_score(
    scorer: Scorer, fitter: AnyFitter, first: int, heads: Heads, draws: Repeats
) -> Fit:
    """Fit a probe on the `first` sentences that can be scored, and score it on the others."""
    data_split, reference = DataSplit.of(scorer), scorer.references.name
    fitted_on, rest = data_split.first(first)
    parser = fitter.probe(fitted_on, reference, heads)
    heldout = scorer.score_and_test(rest, [parser])[parser] if rest else None
    result = Fit(parser, heldout and data_split.counted(heldout))

    def choose(drawn: Sequence[GoldSentence]) -> tuple[FittedParser, list[Head]]:
        fitter.forget()
        found = fitter.probe(drawn, reference, heads)
        return found, _strongest_heads(found)

    if draws.repeats:
        return replace(result, stability=Stability.of(scorer, data_split, first, choose, draws))
    return result


def _strongest_heads(parser: FittedParser) -> list[Head]:
    return parser.strongest_heads(STRONGEST) if isinstance(parser, AttentionParser) else []


def _fitted_on(sentences: Sequence[GoldSentence], reference: str) -> FittedOn:
    return FittedOn(reference, len(sentences), tuple(gold.key for gold in sentences))


def _features(protocol: Protocol) -> type[Features]:
    if protocol not in FEATURES:
        raise BalustradeError(
            f"a parser cannot be fitted under the protocol {protocol.name}; "
            f"choose from: {', '.join(each.name for each in FEATURES)}"
        )
    return FEATURES[protocol]


def _models(source: AttentionSource) -> tuple[Identity, ...]:
    """Return the source's models, with absolute paths so that the parser works from any folder."""
    return tuple(
        replace(
            each,
            model=_absolute(each.model),
            tokeniser=each.tokeniser and _absolute(each.tokeniser),
        )
        for each in (member.identity for member in source.members)
    )


def _absolute(name: str) -> str:
    return str(Path(name).resolve()) if name and Path(name).is_dir() else name
