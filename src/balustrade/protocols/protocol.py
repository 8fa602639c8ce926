"""A protocol, and the four that are built in. Only this module knows them by name."""

from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from balustrade.attention.source import Sentence
from balustrade.errors import BalustradeError
from balustrade.plugins import load_plugin, plugin_name
from balustrade.protocols import metric
from balustrade.protocols.leaves import Leaves
from balustrade.protocols.metric import Counts, Floats, Measures
from balustrade.spans import Span
from balustrade.syntax.reference import Reference

# From a tree's spans, and the reference's spans with their labels, to the four `Counts`.
Count = Callable[[Set[Span], Mapping[Span, Set[str]]], tuple[int, int, int, int]]


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """How trees are scored. The defaults are those of `standard`."""

    name: str = "own"
    description: str = ""
    subwords: bool = False
    """Whether the leaves are the subwords and EOS, and not words."""
    punctuation: bool = False
    """Whether punctuation is among the words that are leaves."""
    whole_sentence: bool = False
    """Whether the span of the whole sentence counts."""
    one_word: bool = False
    """Whether sentences of one leaf are scored."""
    exact: bool = True
    """Whether a right span must be a reference span. Otherwise it must only cross none."""
    by_sentence: bool = True
    """Whether F1 is the mean over sentences. Otherwise it is over all spans."""
    count: Count | None = field(default=None, hash=False)
    """Counts a sentence's spans in the place of `exact`'s rule."""

    arcs: ClassVar[bool] = False
    """Whether a tree is each word's head, and not a set of spans."""
    headline: ClassVar[str] = "f1"
    """The measure by which systems are compared."""
    objectives: ClassVar[tuple[str, ...]] = ("precision", "f1")
    """What head selection can maximise."""

    def dropped(self, tree: Reference) -> Collection[int]:
        """Return the words of the tree that are no leaves."""
        return () if self.subwords or self.punctuation else tree.punctuation

    def leaves(self, sentence: Sentence, tree: Reference | None = None) -> Leaves:
        """Return the sentence's leaves. Without a tree, characters tell what punctuation is."""
        if self.subwords:
            return Leaves.subwords(sentence)
        return Leaves.words(sentence, self.dropped(tree or Reference(sentence.words, [])))

    def counts(self, leaves: Any, reference: Any, consistent: Any, matches: Any) -> Counts:
        """Return the counts for a binary tree over so many `leaves`, from the kernels' results.

        `reference` is the number of reference spans, the whole sentence included. Of the tree's
        spans that count, `consistent` cross none of them and `matches` are among them.
        """
        uncounted = 0 if self.whole_sentence else np.minimum(leaves - 1, 1)
        right = matches if self.exact else consistent
        return Counts(leaves - 1 - uncounted, right, reference - uncounted, matches)

    def own_counts(
        self, leaves: int, tree: Set[Span], reference: Mapping[Span, Set[str]]
    ) -> Counts:
        """Return what `count` makes of the spans that count, once it has been checked."""
        assert self.count is not None
        uncounted = set() if self.whole_sentence else {(0, leaves - 1)}
        labelled = {span: labels for span, labels in reference.items() if span not in uncounted}
        result = self.count(tree - uncounted, labelled)
        values = np.array(result, object)
        if values.shape == (4,) and all(isinstance(each, int | np.integer) for each in values):
            counts = Counts(*map(int, values))
            if 0 <= counts.right <= counts.extracted and 0 <= counts.found <= counts.reference:
                return counts
        raise BalustradeError(
            f"the protocol {self.name} counted {result!r}. It must return four whole numbers: "
            "extracted spans, those that are right, reference spans, and those that were found."
        )

    def measures(self, sums: Floats) -> Measures:
        """Return the scores, from `metric.statistics` summed over sentences."""
        return metric.measures(sums, self.by_sentence)

    @property
    def objective(self) -> str:
        """What head selection maximises by default."""
        return "f1" if self.by_sentence else "precision"


class ArcProtocol(Protocol):
    """Scores dependency trees. Its `Counts` are of the undirected edges between two words."""

    arcs = True
    headline = "uas"
    objectives = ("uuas",)

    def leaves(self, sentence: Sentence, tree: Reference | None = None) -> Leaves:
        return Leaves.syntactic_words(sentence, tree)

    @property
    def objective(self) -> str:
        return "uuas"


PAPER = Protocol(
    name="paper",
    description="Subwords are the leaves, so keeping words whole earns points.",
    subwords=True,
    whole_sentence=True,
    one_word=True,
    exact=False,
    by_sentence=False,
)
WORDS = Protocol(
    name="words",
    description="Words are the leaves.",
    punctuation=True,
    one_word=True,
    exact=False,
    by_sentence=False,
)
STANDARD = Protocol(
    name="standard",
    description="Words without punctuation are the leaves, and a span must match exactly.",
)
DEPENDENCY = ArcProtocol(
    name="dependency",
    description="Syntactic words are the leaves, and each must get its right head.",
    punctuation=True,
    one_word=True,
    by_sentence=False,
)
# Those that score phrases.
PROTOCOLS = {protocol.name: protocol for protocol in (PAPER, WORDS, STANDARD)}
BUILT_IN = PROTOCOLS | {DEPENDENCY.name: DEPENDENCY}


def find_protocol(given: str | Protocol | Count) -> Protocol:
    """Return the protocol for a built-in name, for `module:name`, or for a counting function."""
    if isinstance(given, Protocol):
        return given
    if not isinstance(given, str):
        return Protocol(name=plugin_name(given), count=given)
    if given in BUILT_IN:
        return BUILT_IN[given]
    found = load_plugin("protocol", given, BUILT_IN)
    if isinstance(found, Protocol):
        return replace(found, name=given)
    if not callable(found):
        raise BalustradeError(f"the protocol {given!r} is no function and no balustrade.Protocol")
    return Protocol(name=given, count=found)
