"""Tells where a file of brackets has its words, and checks that no word passes for a label."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from enum import Enum
from itertools import pairwise

from balustrade.readers.bracket_nodes import ESCAPE_ADVICE, Node, Tree
from balustrade.readers.labels import PHRASE_LABELS, ROOT_LABELS, WORD_TAGS, category

COMMON_LABELS = PHRASE_LABELS | WORD_TAGS
# What stands at the top of a tree, in any case. A projected tree has a relation there.
_TOP_LABELS = PHRASE_LABELS | {"SENTENCE", "DEP", "PRED", "_"}
_SURE_LABELS = {label for label in COMMON_LABELS if len(label) > 1} - {"IN", "TO", "UH"}
# So many trees with a label on every bracket are no accident.
_ENOUGH_TREES = 10
_CAPITALS = re.compile(r"[^a-z]*[A-Z][^a-z]*|[A-Z]{2}.*|[!-@\[-`{-~]+")
_FAILURE = re.compile(r"[A-Z_-]+|(?i:null|nil|none|no_?parse|fail\w*|error)")


class Style(Enum):
    LABELLED = "(NP (DT the) (NN dog)), or (NP the dog)"
    WORDS_IN_BRACKETS = "(NP (DT (the)) (NN (dog)))"
    UNLABELLED = "((the dog) barks)"


class NodeError(ValueError):
    """A node that cannot be read without a guess."""

    def __init__(self, node: Node, problem: str) -> None:
        super().__init__(problem)
        self.line = node.line


def style_of(trees: Sequence[Tree]) -> Style:
    """Return the style that most of a file's first trees show."""
    trees = [tree for tree in trees if not is_failed_parse(tree)]
    votes = Counter(filter(None, map(_shown_style, trees)))
    if votes:
        style = votes.most_common(1)[0][0]
        if style is Style.UNLABELLED:
            _check_unlabelled(trees)
        return style
    branches = any(len(node.children) > 1 for tree in trees for node in tree)
    if not trees or (branches and len(trees) >= _ENOUGH_TREES):
        return Style.LABELLED
    raise _label_or_word(next(node for node in trees[0] if node.label))


def _check_unlabelled(trees: Sequence[Tree]) -> None:
    """Refuse trees that may have labels after all, beneath a root that has none."""
    inner = [node for tree in trees for node in tree[1:]]
    # Without labels, some phrase would start with a bracket, or go on with a word after one.
    heads_only = all(node.label and not _has_word_after_node(node) for node in inner)
    for tree in trees:
        nested = [node for node in tree[1:] if not node.is_innermost()]
        known = [node for node in tree if category(node.label) in _SURE_LABELS]
        if len(known) > 1 or (heads_only and len(nested) > 2):
            raise _label_or_word((known or nested)[0])


def _has_word_after_node(node: Node) -> bool:
    return any(isinstance(a, Node) and isinstance(b, str) for a, b in pairwise(node.children))


def _label_or_word(node: Node) -> NodeError:
    return NodeError(
        node,
        f"cannot tell whether {node.label!r} is a label or a word. Give every bracket a label in "
        "capitals, such as X; or, if each has a label already, put `(ROOT ...)` around each tree.",
    )


def _shown_style(tree: Tree) -> Style | None:
    labels = [category(node.label) for node in tree if node.label]
    if not labels:
        return Style.UNLABELLED
    known_top = labels[0].upper() in _TOP_LABELS
    if _has_words_in_brackets(tree, known_top):
        return Style.WORDS_IN_BRACKETS
    # A bracket without a label around one whole tree is a usual root.
    bare = [node for node in tree if not node.label and len(node.children) > 1]
    tagged = all(node.children and (len(node.children) == 1 or not node.words()) for node in tree)
    branches = any(node.label and len(node.children) > 1 for node in tree)
    if labels[0] in _TOP_LABELS or (tagged and branches and bare in ([], tree[:1])):
        return Style.LABELLED
    if not bare:
        capitals = _mostly_capitals(labels) and (tagged or any(map(str.isupper, labels)))
        return Style.LABELLED if known_top or capitals else None
    if not _mostly_capitals(labels):
        return Style.UNLABELLED
    # `I`, `A` and a comma are words too.
    surely_labels = all(map(_in_capitals, labels)) and any(len(label) > 1 for label in labels)
    return Style.LABELLED if tagged and surely_labels else None


def _has_words_in_brackets(tree: Tree, known_top: bool) -> bool:
    outer = [node for node in tree if not node.is_innermost()]
    if not outer or any(node.words() for node in outer):
        return False
    if not (known_top or _mostly_capitals([category(node.label) for node in outer if node.label])):
        return False
    single = sum(bool(node.label) and not node.children for node in tree)
    return single > sum(_in_capitals(category(node.label)) for node in tree if node.words())


def _in_capitals(label: str) -> bool:
    return label.isascii() and bool(_CAPITALS.fullmatch(label))


def _mostly_capitals(labels: Sequence[str]) -> bool:
    return 2 * sum(map(_in_capitals, labels)) > len(labels)


def is_failed_parse(tree: Tree) -> bool:
    """Whether the tree is `(())`, `(ROOT (S))`, `(null)` or the like."""
    if any(node.words() for node in tree):
        return False
    labelled = [node for node in tree if category(node.label) not in ROOT_LABELS]
    if len(labelled) == 1 and _FAILURE.fullmatch(labelled[0].label):
        return True
    return all(category(node.label) in PHRASE_LABELS for node in labelled)


def move_words(tree: Tree, style: Style, seen: Collection[str]) -> None:
    """Rewrite a tree in the labelled style. `seen` has the categories that the file has shown."""
    if style is Style.WORDS_IN_BRACKETS:
        _unwrap_words(tree, seen)
        return
    if style is Style.LABELLED:
        return
    labels = [category(node.label) for node in tree if node.label]
    if len(labels) > 1 and COMMON_LABELS.issuperset(labels):
        raise NodeError(tree[0], "this tree has labels, and others in the file have none")
    for node in tree:
        if node.label:
            node.children.insert(0, node.label)
        node.label = ""


def _unwrap_words(tree: Tree, seen: Collection[str]) -> None:
    leaves = {node for node in tree if node.is_innermost()}
    capitals = _mostly_capitals([category(node.label) for node in tree if node not in leaves])
    for node in tree:
        label = category(node.label)
        is_label = label in COMMON_LABELS or label in seen or not node.is_only_child()
        if node in leaves:
            mixed = not node.label or (bool(node.children) and is_label and _in_capitals(label))
        else:
            # In `(NN (book(s)))`, `book` stands where a label would.
            under_tag = node.parent and category(node.parent.label) in WORD_TAGS - PHRASE_LABELS
            is_word = not _in_capitals(label) and (capitals or bool(under_tag))
            mixed = bool(node.words()) or (is_word and bool(label))
        if mixed or (node in leaves and node.parent is None):
            raise NodeError(
                node,
                f"cannot tell the words in {_shown(node)}: other words of the file stand in "
                f"brackets of their own. {ESCAPE_ADVICE}",
            )
    tree[:] = [node for node in tree if node not in leaves]
    for node in tree:
        node.children = [
            " ".join([child.label, *child.words()])
            if isinstance(child, Node) and child in leaves
            else child
            for child in node.children
        ]


def check_node(node: Node, seen: Collection[str]) -> None:
    """Refuse a node that may be a word's own brackets, or a word in brackets."""
    label = category(node.label)
    if node.parent is None:
        if node.children:
            return
    elif node.children:
        if not node.touches_word:
            return
        after_backslash = any(word.endswith("\\") for word in node.parent.words())
        if (label in seen or _in_capitals(label)) and not after_backslash:
            return
    elif label and not node.touches_word and _is_empty_phrase(node, node.parent, seen):
        return
    raise NodeError(node, f"{_shown(node)} is no phrase, and may belong to a word. {ESCAPE_ADVICE}")


def _is_empty_phrase(node: Node, parent: Node, seen: Collection[str]) -> bool:
    """Whether a bracket with a label alone is a node. nltk writes one with a space: `(NP )`."""
    label = category(node.label)
    if node.ends_in_space and (_in_capitals(label) or label in seen) and not parent.words():
        return True
    known = label in COMMON_LABELS or (label in seen and label[0].isalpha())
    in_place_of_word = category(parent.label) in WORD_TAGS - PHRASE_LABELS or parent.words()
    return known and (node.ends_in_space or not in_place_of_word)


def looks_unlabelled(tree: Tree) -> bool:
    return _shown_style(tree) is Style.UNLABELLED


def check_labelled(tree: Tree, seen: Collection[str]) -> None:
    """Refuse a tree that has words in the place of labels, among trees that have labels."""
    first = next((category(node.label) for node in tree if node.label), "")
    if first not in seen and looks_unlabelled(tree):
        raise NodeError(tree[0], "this tree has no labels, and others in the file have them")
    asides = (
        node for node in tree if node.parent and node.children and _is_aside(node, node.parent)
    )
    aside = next(asides, None)
    if aside and _mostly_capitals([category(node.label) for node in tree if node.label]):
        raise NodeError(
            aside, f"cannot tell whether {_shown(aside)} is a phrase or words. {ESCAPE_ADVICE}"
        )


def _is_aside(node: Node, parent: Node) -> bool:
    """Whether a node is like `(see below)`: in lower case, and in place of a word."""
    if node.label != node.label.lower() or _in_capitals(node.label) or not node.label:
        return False
    above = category(parent.label)
    among_words = parent.words() or above in WORD_TAGS or (node.words() and node.children[1:])
    return bool(among_words) and above not in ROOT_LABELS | {"X"}


def labels_of(tree: Tree, style: Style) -> set[str]:
    """Return the categories of those of the tree's labels that are surely no words."""
    if style is Style.WORDS_IN_BRACKETS:
        return {category(node.label) for node in tree if not node.is_innermost()}
    if style is Style.UNLABELLED:
        return set()
    return {category(node.label) for node in tree if node.children and not node.touches_word}


def _shown(node: Node) -> str:
    return f"`({' '.join([node.label, *node.words()])[:40]})`"
