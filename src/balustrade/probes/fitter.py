"""Fits a parser to the first sentences of a source, and scores it on the others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from balustrade.attention.heads import Head
from balustrade.attention.settings import Identity
from balustrade.attention.source import AttentionSource
from balustrade.induction.controls import CONTROLS
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.protocols import Leaves, Protocol
from balustrade.probes.features import Features, Weights, fit_to_own_trees, fit_to_trees
from balustrade.probes.parser import FEATURES, FittedOn, FittedParser
from balustrade.probes.stored import write_parser
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import Division, Scorer
from balustrade.scoring.scores import Scores
from balustrade.scoring.selection import Draws, Stability
from balustrade.support.errors import BalustradeError, check_choice
from balustrade.support.files import StrPath
from balustrade.support.threads import ordered_map

if TYPE_CHECKING:
    import pandas as pd

# So many of the heads with the largest weights count as chosen.
STRONGEST = 10
# None stands for all.
Heads = Sequence[Head] | None


@dataclass(frozen=True, repr=False)
class Fit:
    parser: FittedParser
    heldout: Scores | None
    """Its scores on the other sentences, if they have trees, with a test against the baselines."""
    stability: Stability | None = None

    def __repr__(self) -> str:
        return f"{self.parser}\nheld out: {self.heldout or 'nothing'}"

    @property
    def heads(self) -> list[str]:
        return [str(head) for head in self.parser.strongest_heads(STRONGEST)]

    def save(self, path: StrPath) -> None:
        write_parser(path, self.parser)

    def summary(self) -> dict[str, Any]:
        """Return what `balustrade fit --json` prints."""
        summary: dict[str, Any] = {
            "kind": self.parser.kind,
            "protocol": self.parser.protocol.name,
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
        self._kind, self._threads = _features(source, protocol), threads
        # By the sentence's index and its leaves' words, so that several fits share them.
        self._made: dict[tuple[int, tuple[int, ...]], Features] = {}

    def probe(
        self, sentences: Sequence[GoldSentence], reference: str, heads: Heads = None
    ) -> FittedParser:
        """Fit a parser to the trees of the sentences. `reference` is their treebank's name."""
        features = self._features_of([(gold.index, gold.leaves) for gold in sentences], heads)
        targets = (self._kind.target(gold, self._control == "mirrored") for gold in sentences)
        examples = list(zip(features, targets, strict=True))
        weights = fit_to_trees(examples, len(heads or self._source.heads), self._threads)
        keys = tuple(gold.key for gold in sentences)
        return self._parser(weights, heads, FittedOn(reference, len(sentences), keys))

    def without_trees(self, first: int, max_length: int, heads: Heads = None) -> FittedParser:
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
        def features(sentence: tuple[int, Leaves]) -> Features:
            index, leaves = sentence
            key = index, tuple(leaves.word_of)
            if key not in self._made:
                attention = SentenceAttention(self._source, index, leaves)
                self._made[key] = self._kind(attention.between_leaves(self._control))
            every_head = self._made[key]
            return every_head.of_heads(self._source.indices(heads)) if heads else every_head

        return list(ordered_map(features, sentences, self._threads))

    def _parser(self, weights: Weights, heads: Heads, fitted_on: FittedOn) -> FittedParser:
        """The heads that it was not fitted on get no weight."""
        source = self._source
        everywhere = np.zeros((len(weights), len(source.heads)), np.float32)
        everywhere[:, source.indices(heads or source.heads)] = weights
        return FittedParser(self._protocol, _models(source), everywhere, fitted_on, self._control)


def fit_and_score(scorer: Scorer, fitter: Fitter, first: int, heads: Heads, draws: Draws) -> Fit:
    """Fit a probe on the `first` sentences that can be scored, and score it on the others."""
    division, reference = Division.of(scorer), scorer.references.name
    fitted_on, rest = division.first(first)
    parser = fitter.probe(fitted_on, reference, heads)
    heldout = scorer.score_and_test(rest, [parser])[parser] if rest else None
    result = Fit(parser, heldout and division.counted(heldout))

    def choose(drawn: Sequence[GoldSentence]) -> tuple[FittedParser, list[Head]]:
        fitter.forget()
        found = fitter.probe(drawn, reference, heads)
        return found, found.strongest_heads(STRONGEST)

    if draws.repeats:
        return replace(result, stability=Stability.of(scorer, division, first, choose, draws))
    return result


def _features(source: AttentionSource, protocol: Protocol) -> type[Features]:
    source.require_full_matrices()
    if protocol not in FEATURES:
        raise BalustradeError(
            f"a parser cannot be fitted under the protocol {protocol.name}; "
            f"choose from: {', '.join(each.name for each in FEATURES)}"
        )
    return FEATURES[protocol]


def _models(source: AttentionSource) -> tuple[Identity, ...]:
    """A model's folder gets its whole path, so that the parser works in any other folder."""
    return tuple(
        replace(each, model=_whole(each.model), tokeniser=each.tokeniser and _whole(each.tokeniser))
        for each in (member.identity for member in source.members)
    )


def _whole(name: str) -> str:
    return str(Path(name).resolve()) if name and Path(name).is_dir() else name
