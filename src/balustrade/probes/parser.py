"""A parser whose weights were fitted: to reference trees (a probe), or to no trees."""

import zlib
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from balustrade.attention.heads import Head, all_heads, short_names
from balustrade.attention.settings import Identity
from balustrade.attention.source import AttentionSource
from balustrade.induction.chart_kernels import Floats, Integers
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.parser import AnyParser, mirror_tree
from balustrade.induction.protocols import DEPENDENCY, STANDARD, Protocol
from balustrade.probes.arcs import LABEL_INPUTS, ArcFeatures
from balustrade.probes.features import Features, Weights
from balustrade.probes.kinds import ATTENTION, EMBEDDINGS, NO_TREES, PROBE, STATES
from balustrade.probes.linear import Labeller, Matrix
from balustrade.probes.phrases import SpanFeatures
from balustrade.support.errors import BalustradeError

FEATURES: dict[Protocol, type[Features]] = {STANDARD: SpanFeatures, DEPENDENCY: ArcFeatures}
CAUSAL_NEEDS_TREES = (
    "the unsupervised parser cannot see a causal model's attention: the mask alone decides "
    "its trees. Fit a probe instead."
)


@dataclass(frozen=True)
class FittedOn:
    """The sentences that a parser was fitted on."""

    reference: str | None
    """The treebank's name, or None if no trees were used."""
    sentences: int
    keys: tuple[str, ...] = ()
    """The hashes of the reference trees."""


@dataclass(frozen=True, eq=False, repr=False)
class FittedParser(AnyParser):
    """What the parsers on attention and those on hidden states share."""

    protocol: Protocol
    models: tuple[Identity, ...]
    """The model that it reads; or several, whose heads are pooled."""
    weights: Weights
    fitted_on: FittedOn
    labeller: Labeller | None = None
    """A probe on arcs has one, if its treebank has relations."""
    layer: int | None = None
    """The layer whose hidden states it reads, if it does. The embeddings are layer 0."""
    other_weights: bool = False
    """Whether the user lets it read a model with other weights. That is never stored."""

    def __repr__(self) -> str:
        on = f" on the {self.on}" if self.layer is not None else ""
        on += f" of layer {self.layer}" if self.layer else ""
        what = (
            f"a probe{on}, fitted to the trees of" if self.is_probe else "fitted with no trees, on"
        )
        models = " + ".join(map(str, self.models))
        return f"{models} under {self.protocol.name}: {what} {self.fitted_on.sentences} sentences"

    @property
    def is_probe(self) -> bool:
        return self.fitted_on.reference is not None

    @property
    def kind(self) -> str:
        return PROBE if self.is_probe else NO_TREES

    @property
    def on(self) -> str:
        return ATTENTION if self.layer is None else STATES if self.layer else EMBEDDINGS

    def check_models(self, models: list[Identity], title: str) -> None:
        """Refuse attention from other models than its own."""
        ours, theirs = (" + ".join(map(_described, each)) for each in (self.models, models))
        mismatch = f"{title}: is of {theirs}, but the parser is for the model {ours}"
        if len(models) != len(self.models):
            raise BalustradeError(mismatch)
        for own, other in zip(self.models, models, strict=True):
            if difference := own.difference(other, self.other_weights):
                raise BalustradeError(f"{mismatch}: {difference}")
            for option, flag, default in (
                ("sink", "no-sink", True),
                ("as_written", "as-written", False),
            ):
                if (wanted := getattr(own, option)) != getattr(other, option):
                    raise BalustradeError(
                        f"{title}: the parser was fitted on attention "
                        f"{'with' if wanted else 'without'} `{option}`; "
                        f"dump this {'without' if wanted == default else 'with'} `--{flag}`"
                    )

    def check_weights(self, model: Identity) -> None:
        """Refuse a model whose heads are not the parser's, however it reads a sentence.

        A parser of imported attention knows no weights, and passes.
        """
        own, *others = self.models
        if others or (own.weights and not own.has_weights_of(model)):
            ours = " + ".join(map(str, self.models))
            raise BalustradeError(f"the parser is for the model {ours}, and not for {model}")

    @abstractmethod
    def check(self, source: AttentionSource) -> None:
        """Refuse a source that it cannot read."""

    @property
    @abstractmethod
    def label_width(self) -> int:
        """The length of a row of `label_inputs`."""

    @abstractmethod
    def label_inputs(self, sentence: SentenceAttention, heads: Integers) -> Matrix:
        """Return a row for each word's arc, from which the `labeller` reads its relation."""

    def relations(self, sentence: SentenceAttention, heads: Integers) -> list[str] | None:
        if self.labeller is None:
            return None
        return self.labeller.label(self.label_inputs(sentence, heads), heads)

    def signature(self, source: AttentionSource) -> dict[str, str | None]:
        return {
            "weights": f"{zlib.crc32(self.weights.tobytes()):08x}",
            "fitted on": f"{self.fitted_on.sentences} of {self.fitted_on.reference or 'a text'}",
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AttentionParser(FittedParser):
    """A fitted parser with a weight for each feature of each attention head."""

    reads_attention = True

    control: str | None = None
    """A parser that was fitted on a control reads that control."""

    @property
    def heads(self) -> list[Head]:
        pooled = len(self.models) > 1
        return [
            head
            for model in self.models
            for head in all_heads(model.layers, model.per_layer, model.name if pooled else "")
        ]

    @cached_property
    def used_heads(self) -> list[int]:
        """The places of the heads that it was fitted on. The others weigh nothing."""
        weighted = np.flatnonzero(self.weights.any(axis=0)).tolist()
        return weighted or list(range(self.weights.shape[1]))

    @property
    def label_width(self) -> int:
        return LABEL_INPUTS * len(self.used_heads)

    def head_weights(self) -> Floats:
        """Return the length of each head's vector of weights."""
        return np.asarray(np.linalg.norm(self.weights, axis=0), np.float64)

    def strongest_heads(self, count: int) -> list[Head]:
        heads, order = self.heads, np.argsort(-self.head_weights(), kind="stable")
        return [heads[index] for index in order[: min(count, len(self.used_heads))]]

    def check(self, source: AttentionSource) -> None:
        source.require_full_matrices()
        self.check_models([member.identity for member in source.members], source.title)

    def why_degenerate(self, source: AttentionSource) -> str | None:
        if not self.is_probe and all(member.causal for member in source.members):
            return CAUSAL_NEEDS_TREES
        return None

    def tree(self, sentence: SentenceAttention) -> Integers:
        features, weights = self._features_and_weights(sentence)
        tree = features.tree(weights)
        return mirror_tree(tree, self.protocol) if self.control == "mirrored" else tree

    def tree_among(self, sentence: SentenceAttention, words: Integers) -> Integers:
        features, weights = self._features_and_weights(sentence)
        assert isinstance(features, ArcFeatures)
        return features.tree_among(weights, words, mirrored=self.control == "mirrored")

    def label_inputs(self, sentence: SentenceAttention, heads: Integers) -> Matrix:
        features, _ = self._features_and_weights(sentence)
        assert isinstance(features, ArcFeatures)
        return features.label_inputs(heads, mirrored=self.control == "mirrored")

    def _features_and_weights(self, sentence: SentenceAttention) -> tuple[Features, Weights]:
        """Return the features and the weights of the heads that it uses."""
        attention = sentence.between_leaves(self.control)
        attention.features = attention.features or FEATURES[self.protocol](attention)
        features: Features = attention.features
        if len(self.used_heads) < self.weights.shape[1]:
            return features.of_heads(self.used_heads), self.weights[:, self.used_heads]
        return features, self.weights

    def signature(self, source: AttentionSource) -> dict[str, str | None]:
        heads = self.heads
        used = [heads[index] for index in self.used_heads]
        return {
            "method": self.kind,
            "heads": f"all {len(heads)}" if used == heads else short_names(used),
            "control": self.control,
        } | super().signature(source)


def _described(model: Identity) -> str:
    return f"{model} ({len(model.layers)} x {model.per_layer} heads)"
