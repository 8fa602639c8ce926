"""Bracketed trees: those of the Penn Treebank and its kin, `.psd` files, and discbracket."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from balustrade.support.errors import BalustradeError
from balustrade.support.limits import TREE_NODES
from balustrade.treebanks.bracket_nodes import (
    DROPPED_LABELS,
    PSD_DROPPED_LABELS,
    Node,
    RawTree,
    is_psd,
    is_trace,
    is_unmarked_empty,
    scan_trees,
)
from balustrade.treebanks.bracket_styles import (
    Leaf,
    NodeError,
    Style,
    check_dialect,
    check_labelled,
    check_node,
    check_stated,
    is_failed_parse,
    labels_of,
    looks_unlabelled,
    move_words,
    style_of,
)
from balustrade.treebanks.discontinuous import Graph
from balustrade.treebanks.display import SPACED_WORD, unescape
from balustrade.treebanks.labels import (
    PHRASE_LABELS,
    ROOT_LABELS,
    WORD_TAGS,
    category,
    find_punctuation,
)
from balustrade.treebanks.reference import Phrase, Reference, is_punctuation_tag

# The French Treebank's label for a sentence. Its scheme joins a compound's words with `_`.
FRENCH_SENTENCE = "SENT"
# A file's style is told from its first so many trees.
SAMPLE_TREES = 50

_COMPOUND_JOINT = re.compile(r"(?<=[^_])_(?=[^_])")
_INDEXED_WORD = re.compile(r"(\d{1,6})=(.*\S.*)")


def read_brackets(
    lines: Iterable[str], name: str, first_line: int = 1, labelled: bool = False
) -> Iterator[Reference]:
    """Read trees however they are laid out. A tree of markup alone is no sentence.

    `labelled` says that each bracket is known to start with its label.
    """
    trees = scan_trees(lines, name, first_line)
    sample = _first_trees(trees)
    try:
        style = Style.LABELLED if labelled else style_of(sample)
        psd = bool(re.search(r"\.psd(\.\w+)?$", name)) or any(map(is_psd, sample))
        reader = _Reader(style, psd, spaces_in_words=labelled)
        for tree in sample:
            if labelled or not looks_unlabelled(tree):
                reader.seen |= labels_of(tree, style)
        first = [reader.read(tree) for tree in sample]
        check_dialect([leaves for _, leaves in first if leaves])
        for reference, _ in chain(first, map(reader.read, trees)):
            if reference is not None:
                yield reference
    except NodeError as error:
        raise BalustradeError(f"{name}, line {error.line}: {error}") from error


def _first_trees(trees: Iterator[RawTree]) -> list[RawTree]:
    sample: list[RawTree] = []
    for tree in trees:
        sample.append(tree)
        if len(sample) == SAMPLE_TREES or sum(map(len, sample)) > TREE_NODES:
            break
    return sample


@dataclass
class _Reader:
    """Reads the trees of one file."""

    style: Style
    psd: bool
    spaces_in_words: bool
    """Whether every no-break space is known to belong to a word."""
    seen: set[str] = field(default_factory=set)
    """The categories that the file has shown."""

    def read(self, tree: RawTree) -> tuple[Reference | None, list[Leaf]]:
        is_one_word = self.style is Style.UNLABELLED and any(node.label for node in tree)
        if is_failed_parse(tree) and not is_one_word:
            return Reference([], []), []
        if self.style is Style.LABELLED:
            check_labelled(tree, self.seen)
        self.seen |= labels_of(tree, self.style)
        self.psd = self.psd or is_psd(tree)
        if not self.spaces_in_words and self.style is not Style.WORDS_IN_BRACKETS:
            _split_bare_words(tree)
        move_words(tree, self.style, self.seen)
        check_node(tree[0], self.seen)
        leaves, extents = self._walk(tree)
        if not leaves:
            return None if any(node.words() for node in tree) else Reference([], []), []
        if _is_indexed(tree):
            found = _discontinuous(tree, leaves)
            leaves = [(leaf.partition("=")[2], node) for leaf, node in leaves]
        else:
            found = _continuous(leaves, extents)
        check_stated(tree[0], found.words)
        return found, leaves

    def _walk(self, tree: RawTree) -> tuple[list[Leaf], list[tuple[int, int, Node]]]:
        """Return each word with its node, and each node with its first and last word."""
        french = any(category(node.label) == FRENCH_SENTENCE for node in tree)
        french = french and not _is_indexed(tree)
        dropped = PSD_DROPPED_LABELS if self.psd else DROPPED_LABELS
        leaves: list[Leaf] = []
        extents: list[tuple[int, int, Node]] = []
        # The open nodes, each with its first word and its children that are still to come.
        stack = [] if category(tree[0].label) in dropped else [(tree[0], 0, iter(tree[0].children))]
        while stack:
            node, first, children = stack[-1]
            child = next(children, None)
            if child is None:
                extents.append((first, len(leaves) - 1, node))
                stack.pop()
            elif isinstance(child, Node):
                if category(child.label) not in dropped:
                    check_node(child, self.seen)
                    stack.append((child, len(leaves), iter(child.children)))
            elif not self._is_empty(child, node):
                parts = _COMPOUND_JOINT.split(child) if french and "_" in child else [child]
                start = len(leaves)
                leaves += [(part, node) for part in parts if part.strip()]
                if len(parts) > 1:
                    extents.append((start, len(leaves) - 1, node))
        return leaves, extents

    def _is_empty(self, word: str, parent: Node) -> bool:
        if is_trace(word):
            return True
        unmarked = self.psd or self.style is Style.WORDS_IN_BRACKETS
        return unmarked and is_unmarked_empty(word, parent, self.psd)


def _split_bare_words(tree: RawTree) -> None:
    """Split words at no-break spaces, but for those under a tag, as in `(CD 10 000)`."""
    spaced = {
        node
        for node in tree
        for child in node.children
        if isinstance(child, str) and len(child.split()) > 1
    }
    if not spaced or _is_indexed(tree):
        return
    has_tags = all(len(node.children) == 1 for node in tree if node.words())
    for node in spaced:
        label = category(node.label)
        is_tag = has_tags or label in WORD_TAGS or label == SPACED_WORD
        if not is_tag or label in PHRASE_LABELS or len(node.children) > 1:
            node.children = [
                part
                for child in node.children
                for part in (child.split() if isinstance(child, str) else [child])
            ]


def _continuous(leaves: list[Leaf], extents: list[tuple[int, int, Node]]) -> Reference:
    words = [unescape(word) for word, _ in leaves]
    phrases: list[Phrase] = [
        (first, last, category(node.label))
        for first, last, node in extents
        if first < last and (node.parent or category(node.label) not in ROOT_LABELS)
    ]
    tags = [category(node.label) for _, node in leaves]
    # A tree has tags if each word has a node of its own, and they are not all one dummy label.
    alone = all(len(node.children) == 1 for _, node in leaves)
    if not (alone and (len(set(tags)) > 1 or is_punctuation_tag(tags[0]))):
        return Reference.of(words, phrases)
    marks = find_punctuation(words, [(tag,) for tag in tags])
    return Reference.of(words, phrases, [index for index, mark in enumerate(marks) if mark])


def _is_indexed(tree: RawTree) -> bool:
    """Whether the tree is in discbracket. A sentence that is only `1=1` is not."""
    numbers = []
    for word in (word for node in tree for word in node.words()):
        if not (found := _INDEXED_WORD.fullmatch(word)):
            return False
        numbers.append(int(found[1]))
    if len(numbers) == 1:
        return numbers == [0]
    if sorted(numbers) not in ([*range(len(numbers))], [*range(1, len(numbers) + 1)]):
        raise NodeError(tree[0], "the numbers before the words have a gap, or one of them twice")
    return True


def _discontinuous(tree: RawTree, leaves: list[Leaf]) -> Reference:
    """Read a discbracket tree, in which `2=old` is the third word of the sentence."""
    names = {node: f"node {index}" for index, node in enumerate(tree)}
    graph = Graph(phrases={names[node]: (category(node.label), []) for node in tree})
    for leaf, node in sorted(leaves, key=lambda leaf: int(leaf[0].partition("=")[0])):
        index, _, word = leaf.partition("=")
        # A word's own node is its tag, and no phrase.
        if len(node.children) == 1:
            del graph.phrases[names[node]]
            graph.words[names[node]] = unescape(word), category(node.label)
        else:
            graph.words[index] = unescape(word), ""
            graph.phrases[names[node]][1].append(index)
    for node in tree:
        if node.parent:
            graph.phrases[names[node.parent]][1].append(names[node])
    return graph.reference()
