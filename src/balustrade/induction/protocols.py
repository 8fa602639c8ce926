"""A protocol says what a tree's leaves are, and which spans count. Four are built in.

The counts and measures are arrays, whose first axis is the sentences. Further axes, such as a
search's candidates, are carried along.
"""

from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.source import Sentence
from balustrade.support.errors import BalustradeError
from balustrade.support.plugins import load_plugin, plugin_name
from balustrade.treebanks.reference import Reference, Span, Verbatim

Floats = NDArray[np.float64]
# From a tree's spans, and the reference's spans with their labels, to the four `Counts`.
Count = Callable[[Set[Span], Mapping[Span, Set[str]]], tuple[int, int, int, int]]
# What people call the measures.
TITLES = {"f1": "F1", "corpus_f1": "corpus F1", "uas": "UAS", "uuas": "UUAS"}


@dataclass(frozen=True)
class Leaves:
    """The leaves of one sentence's tree: its subwords, or some of its words."""

    tokens: list[str]
    word_of: list[int]
    """Each leaf's word. EOS is a piece of the last one, and `de` and `le` are pieces of `du`."""
    merged: bool
    """Whether the leaves are words, so that the subwords' attention has to be merged."""
    verbatim: Verbatim | None = field(default=None, compare=False, repr=False)
    """How a reference in CoNLL-U writes these leaves."""

    @classmethod
    def subwords(cls, sentence: Sentence) -> Self:
        last = len(sentence.words) - 1
        word_of = [last if word is None else word for word in sentence.word_of]
        return cls(sentence.subwords, word_of, merged=False)

    @classmethod
    def words(cls, sentence: Sentence, dropped: Collection[int]) -> Self:
        kept = [index for index in range(len(sentence.words)) if index not in dropped]
        return cls([sentence.words[index] for index in kept], kept, merged=True)

    @classmethod
    def syntactic_words(cls, sentence: Sentence, tree: Reference | None) -> Self:
        """Return the words of the tree's arcs; or the sentence's own, with `du` as `de le`."""
        if tree and tree.arcs:
            return cls(tree.arcs.words, tree.arcs.token_of, merged=True, verbatim=tree.verbatim)
        parts = [sentence.multiword.get(i, [word]) for i, word in enumerate(sentence.words)]
        word_of = [index for index, own in enumerate(parts) for _ in own]
        words = [part for own in parts for part in own]
        return cls(words, word_of, merged=True, verbatim=sentence.verbatim)

    def __len__(self) -> int:
        return len(self.tokens)

    def places(self, sentence: Sentence) -> tuple[list[int], list[int]]:
        """Number the words that have leaves. Return each position's number, and each leaf's.

        A position that is dropped has -1.
        """
        kept = dict.fromkeys(self.word_of)
        numbers: dict[int | None, int] = {word: number for number, word in enumerate(kept)}
        of_positions = [numbers.get(word, -1) for word in sentence.word_of]
        return of_positions, [numbers[word] for word in self.word_of]


class Counts(NamedTuple):
    """What a sentence adds to a score. Each is a number, or an array of them."""

    extracted: Any
    """The tree's spans that count."""
    right: Any
    """Those of them that are right."""
    reference: Any
    """The reference's spans that count."""
    found: Any
    """Those of them that the tree has."""


class Measures(NamedTuple):
    """The scores of a set of sentences, as fractions."""

    precision: Floats
    recall: Floats
    f1: Floats
    corpus_f1: Floats

    @property
    def uuas(self) -> Floats:
        """Where the counts are of a dependency tree's edges, recall has this name."""
        return self.recall


def ratio(part: Any, whole: Any, empty: float = 0.0) -> Floats:
    """Return part / whole, or `empty` where the whole is 0."""
    return np.where(whole > 0, part / np.maximum(whole, 1e-300), empty)


def statistics(counts: Counts) -> Floats:
    """Return the six values that add up over sentences, along a new first axis.

    They are the four counts, the sentence's own F1, and a 1 that counts the sentence.
    """
    extracted, right, reference, found = (np.asarray(each, np.float64) for each in counts)
    # The harmonic mean of right / extracted and found / reference, with one division.
    own_f1 = ratio(2 * right * found, right * reference + found * extracted)
    own_f1 = np.where(extracted + reference == 0, 1.0, own_f1)
    return np.stack(np.broadcast_arrays(extracted, right, reference, found, own_f1, 1.0))


def measures(sums: Floats, by_sentence: bool) -> Measures:
    """Return the scores, from `statistics` summed over sentences. With no sentence F1 is NaN."""
    extracted, right, reference, found, f1_sum, sentences = sums
    precision, recall = ratio(right, extracted), ratio(found, reference)
    corpus_f1 = ratio(2 * precision * recall, precision + recall)
    f1 = ratio(f1_sum, sentences) if by_sentence else corpus_f1
    return Measures(precision, recall, np.where(sentences > 0, f1, np.nan), corpus_f1)


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The rules by which trees are scored. The defaults are those of `standard`.

    - With `subwords`, the leaves are the subwords and the end-of-sentence token, and not words.
    - With `punctuation`, punctuation marks are among the leaves.
    - With `whole_sentence`, the span of the whole sentence counts.
    - With `one_word`, sentences of a single leaf are scored.
    - With `exact`, a span is right only if the reference has it. Otherwise it is right if it
      crosses no span of the reference.
    - With `by_sentence`, F1 is the mean over the sentences, and head selection maximises it.
      Otherwise F1 is computed over all spans, and head selection maximises precision.
    - `count` replaces the rule of `exact`. It is a function that takes the tree's set of spans, and
      the reference's mapping from spans to labels. It returns four numbers: the tree's spans, those
      of them that are right, the reference's spans, and those of them that were found. With a
      `count`, head selection runs in Python and is far slower.
    - The notes under the tables quote the `description`.

    Wherever a protocol is expected, a bare function means `standard` with that `count`.
    """

    name: str = "own"
    description: str = ""
    subwords: bool = False
    punctuation: bool = False
    whole_sentence: bool = False
    one_word: bool = False
    exact: bool = True
    by_sentence: bool = True
    count: Count | None = field(default=None, hash=False)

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
        """Return the scores, from `statistics` summed over sentences."""
        return measures(sums, self.by_sentence)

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
# The protocols that score phrases.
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
