"""Refuses a dialect of brackets whose keys, ids, tags or lemmas would be read as words.

We cannot know every dialect, so these checks look for what real text never does.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from balustrade.readers.bracket_nodes import Node
from balustrade.readers.bracket_styles import COMMON_LABELS, NodeError
from balustrade.readers.labels import ROOT_LABELS, WORD_TAGS, category
from balustrade.syntax.escapes import unescape

# A word, and the node that it stands in.
Leaf = tuple[str, Node]
# A leaf that is no word, and what it seems to be.
Finding = tuple[Leaf, str]

_FIELD_LABELS = {"LEMMA", "GLOSS", "FEATS", "METADATA"}
_TAGS = [re.escape(tag) for tag in WORD_TAGS if tag[0].isalpha()]
_KEY = re.compile(r":(?![DdPpOo]+$)[A-Za-z][\w-]*|[A-Za-z][\w-]*:")
# Shapes that some words have, but never most. Each has the fewest words that it takes to tell.
_SHAPES = [
    (re.compile(r"[A-Za-z]\w*=\S+"), 2, "a key with its value"),
    (re.compile(r'"[^"]+"'), 2, "a quoted field"),
    (re.compile(rf".+[/|_#](?:{'|'.join(_TAGS)})"), 2, "a word with its tag"),
    (re.compile(r"\w+[-/|#@:+]\w.*"), 10, "a word with its lemma or tag"),
]


class DialectError(NodeError):
    """The file does hold trees, but with more than words as their leaves."""


def check_dialect(trees: Sequence[Sequence[Leaf]]) -> None:
    """Refuse the trees if some of their leaves are no words."""
    leaves = [leaf for tree in trees for leaf in tree]
    checks = _keys(leaves), _fields(leaves), _ids(trees), _shapes(leaves), _lemmas(leaves)
    if finding := next((found for check in checks for found in check), None):
        (word, node), what = finding
        raise DialectError(
            node,
            f"{word[:40]!r} seems to be {what}, and would be read as a word. Convert the trees to "
            "plain brackets, such as `(NP (DT the) (NN dog))`, or to CoNLL-U.",
        )


def check_stated(root: Node, words: Sequence[str]) -> None:
    """Refuse a tree whose letters and digits are not those of the sentence in its comments."""
    if root.stated and _letters(words) not in (_letters(each.split()) for each in root.stated):
        raise DialectError(
            root,
            f"the tree's words are not those of its comment\n  tree:    {' '.join(words)[:200]}\n"
            f"  comment: {root.stated[0][:200]}\nIf the tree is right, delete the comment.",
        )


def _letters(words: Sequence[str]) -> str:
    return "".join(filter(str.isalnum, "".join(map(unescape, words)).casefold()))


def _keys(leaves: Sequence[Leaf]) -> Iterator[Finding]:
    """`(NP :Head (N :t "dog"))`, or CCGbank's `(<L N NN NN dog N>)`."""
    keys = [(w, node) for w, node in leaves if _KEY.fullmatch(w) and node.children[-1] != w]
    if len(keys) > max(1, len(leaves) / 4):
        yield keys[0], "a key"
    for word, node in leaves:
        if re.fullmatch("<[A-Z]", node.label) and len(node.children) > 1:
            yield (word, node), "a part of a label"


def _by_own_label(leaves: Sequence[Leaf]) -> dict[str, list[Leaf]]:
    """Group the leaves by their labels, but for the labels that many treebanks share."""
    groups = defaultdict(list)
    for word, node in leaves:
        if (label := category(node.label).upper()) not in COMMON_LABELS:
            groups[label].append((word, node))
    return groups


def _fields(leaves: Sequence[Leaf]) -> Iterator[Finding]:
    """`(noun dogs (lemma dog))`: a label that is only ever found after one word in its node."""

    def follows_one_word(node: Node) -> bool:
        first, *others = node.parent.children if node.parent else [node]
        has_one_word = isinstance(first, str) and not any(isinstance(e, str) for e in others)
        return has_one_word and len(node.children) == 1

    for label, own in _by_own_label(leaves).items():
        is_id = label == "ID" and any(map(str.isdigit, own[0][0]))
        recurs = len(own) > 2 and all(follows_one_word(node) for _, node in own)
        if label in _FIELD_LABELS or is_id or recurs:
            yield own[0], f"the field `{own[0][1].label}`"


def _ids(trees: Sequence[Sequence[Leaf]]) -> Iterator[Finding]:
    """`( (INFO (DOC a7)) (S ...))`: each tree has a node beside its sentence, with a number."""
    found: dict[str, list[Leaf]] = defaultdict(list)
    for tree in trees:
        tops = {node: _below_root(node) for node in {node for _, node in tree}}
        sizes = Counter(tops[node] for _, node in tree)
        numbered = {tops[leaf[1]]: leaf for leaf in reversed(tree) if re.search(r"\d", leaf[0])}
        for top, leaf in numbered.items():
            beside = top.parent and category(top.parent.label) in ROOT_LABELS and len(sizes) > 1
            if beside and (top.is_innermost() or sizes[top] < len(tree) / 2):
                found[category(top.label).upper()].append(leaf)
    for label, own in found.items():
        is_odd = len(own) > 1 or any(map(str.isalpha, own[0][0]))  # one number may be a word
        if len(own) >= len(trees) and is_odd and label not in COMMON_LABELS:
            yield own[0], "an id"


def _below_root(node: Node) -> Node:
    while node.parent and node.parent.parent:
        node = node.parent
    return node


def _shapes(leaves: Sequence[Leaf]) -> Iterator[Finding]:
    lettered = [leaf for leaf in leaves if any(map(str.isalpha, leaf[0]))]
    for shape, fewest, what in _SHAPES:
        own = [leaf for leaf in lettered if len(leaf[0]) < 200 and shape.fullmatch(leaf[0])]
        if len(own) >= fewest and len(own) > 0.6 * len(lettered):
            yield own[0], what


def _lemmas(leaves: Sequence[Leaf]) -> Iterator[Finding]:
    """`(N dogs dog)` or `(N (w dogs) (l dog))`: many words start like the one before them."""
    words = [leaf for leaf in leaves if leaf[0].isalpha()]
    echoes = [
        (word, node)
        for (before, its_node), (word, node) in pairwise(words)
        if word.casefold()[:3] == before.casefold()[:3]
        and (node is its_node or node.label != its_node.label)
    ]
    if len({word for word, _ in echoes}) > 2 and len(echoes) > len(words) / 5:
        yield echoes[0], "a lemma"
