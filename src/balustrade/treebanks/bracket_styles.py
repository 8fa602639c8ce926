"""Tells where a file of brackets has its words, and refuses dialects that would be misread.

Some dialects put keys, ids, tags or lemmas where the words belong. We cannot know every dialect,
so `check_dialect` looks for what real text never does.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from itertools import pairwise

from balustrade.treebanks.bracket_nodes import ESCAPE_ADVICE, Node, RawTree
from balustrade.treebanks.display import SPACED_WORD, unescape
from balustrade.treebanks.labels import PHRASE_LABELS, ROOT_LABELS, WORD_TAGS, category

_COMMON_LABELS = PHRASE_LABELS | WORD_TAGS
# What stands at the top of a tree, in any case. A projected tree has a relation there.
_TOP_LABELS = PHRASE_LABELS | {"SENTENCE", "DEP", "PRED", "_"}
_SURE_LABELS = {label for label in _COMMON_LABELS if len(label) > 1} - {"IN", "TO", "UH"}
# So many trees with a label on every bracket are no accident.
_ENOUGH_TREES = 10
_CAPITALS = re.compile(r"[^a-z]*[A-Z][^a-z]*|[A-Z]{2}.*|[!-@\[-`{-~]+")
_FAILURE = re.compile(r"[A-Z_-]+|(?i:null|nil|none|no_?parse|fail\w*|error)")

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

# A word, and the node that it stands in.
Leaf = tuple[str, Node]
# A leaf that is no word, and what it seems to be.
_Finding = tuple[Leaf, str]


class Style(Enum):
    """Where a file of brackets has its labels and its words. Each value is an example."""

    LABELLED = "(NP (DT the) (NN dog)), or (NP the dog)"
    WORDS_IN_BRACKETS = "(NP (DT (the)) (NN (dog)))"
    UNLABELLED = "((the dog) barks)"


class NodeError(ValueError):
    """A node that cannot be read without a guess."""

    def __init__(self, node: Node, problem: str) -> None:
        super().__init__(problem)
        self.line = node.line


class DialectError(NodeError):
    """The file does hold trees, but with more than words as their leaves."""


def style_of(trees: Sequence[RawTree]) -> Style:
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


def _check_unlabelled(trees: Sequence[RawTree]) -> None:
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


def _shown_style(tree: RawTree) -> Style | None:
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


def _has_words_in_brackets(tree: RawTree, known_top: bool) -> bool:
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


def is_failed_parse(tree: RawTree) -> bool:
    """Whether the tree is `(())`, `(ROOT (S))`, `(null)` or the like."""
    if any(node.words() for node in tree):
        return False
    labelled = [node for node in tree if category(node.label) not in ROOT_LABELS]
    if len(labelled) == 1 and _FAILURE.fullmatch(labelled[0].label):
        return True
    return all(category(node.label) in PHRASE_LABELS for node in labelled)


def move_words(tree: RawTree, style: Style, seen: Collection[str]) -> None:
    """Rewrite a tree in the labelled style. `seen` has the categories that the file has shown."""
    if style is Style.WORDS_IN_BRACKETS:
        _unwrap_words(tree, seen)
        return
    if style is Style.LABELLED:
        return
    labels = [category(node.label) for node in tree if node.label]
    if len(labels) > 1 and _COMMON_LABELS.issuperset(labels):
        raise NodeError(tree[0], "this tree has labels, and others in the file have none")
    for node in tree:
        if node.label:
            node.children.insert(0, node.label)
        node.label = ""


def _unwrap_words(tree: RawTree, seen: Collection[str]) -> None:
    leaves = {node for node in tree if node.is_innermost()}
    capitals = _mostly_capitals([category(node.label) for node in tree if node not in leaves])
    for node in tree:
        label = category(node.label)
        is_label = label in _COMMON_LABELS or label in seen or not node.is_only_child()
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
    known = label in _COMMON_LABELS or (label in seen and label[0].isalpha())
    in_place_of_word = category(parent.label) in WORD_TAGS - PHRASE_LABELS or parent.words()
    return known and (node.ends_in_space or not in_place_of_word)


def looks_unlabelled(tree: RawTree) -> bool:
    return _shown_style(tree) is Style.UNLABELLED


def check_labelled(tree: RawTree, seen: Collection[str]) -> None:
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


def labels_of(tree: RawTree, style: Style) -> set[str]:
    """Return the categories of those of the tree's labels that are surely no words."""
    if style is Style.WORDS_IN_BRACKETS:
        return {category(node.label) for node in tree if not node.is_innermost()}
    if style is Style.UNLABELLED:
        return set()
    return {category(node.label) for node in tree if node.children and not node.touches_word}


def _shown(node: Node) -> str:
    return f"`({' '.join([node.label, *node.words()])[:40]})`"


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


def _keys(leaves: Sequence[Leaf]) -> Iterator[_Finding]:
    """Find keys among the leaves: `(NP :Head (N :t "dog"))`, or CCGbank's `(<L N NN NN dog N>)`."""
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
        if (label := category(node.label).upper()) not in _COMMON_LABELS:
            groups[label].append((word, node))
    return groups


def _fields(leaves: Sequence[Leaf]) -> Iterator[_Finding]:
    """Find a label that only ever follows one word in its node: `(noun dogs (lemma dog))`."""

    def follows_one_word(node: Node) -> bool:
        first, *others = node.parent.children if node.parent else [node]
        has_one_word = isinstance(first, str) and not any(isinstance(e, str) for e in others)
        return has_one_word and len(node.children) == 1

    for label, own in _by_own_label(leaves).items():
        is_id = label == "ID" and any(map(str.isdigit, own[0][0]))
        recurs = len(own) > 2 and all(follows_one_word(node) for _, node in own)
        if label in _FIELD_LABELS or is_id or (recurs and label != SPACED_WORD):
            yield own[0], f"the field `{own[0][1].label}`"


def _ids(trees: Sequence[Sequence[Leaf]]) -> Iterator[_Finding]:
    """Find a node with a number beside each sentence: `( (INFO (DOC a7)) (S ...))`."""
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
        if len(own) >= len(trees) and is_odd and label not in _COMMON_LABELS:
            yield own[0], "an id"


def _below_root(node: Node) -> Node:
    while node.parent and node.parent.parent:
        node = node.parent
    return node


def _shapes(leaves: Sequence[Leaf]) -> Iterator[_Finding]:
    lettered = [leaf for leaf in leaves if any(map(str.isalpha, leaf[0]))]
    for shape, fewest, what in _SHAPES:
        own = [leaf for leaf in lettered if len(leaf[0]) < 200 and shape.fullmatch(leaf[0])]
        if len(own) >= fewest and len(own) > 0.6 * len(lettered):
            yield own[0], what


def _lemmas(leaves: Sequence[Leaf]) -> Iterator[_Finding]:
    """Find many words that start like the word before: `(N dogs dog)`, `(N (w dogs) (l dog))`."""
    words = [leaf for leaf in leaves if leaf[0].isalpha()]
    echoes = [
        (word, node)
        for (before, its_node), (word, node) in pairwise(words)
        if word.casefold()[:3] == before.casefold()[:3]
        and (node is its_node or node.label != its_node.label)
    ]
    if len({word for word, _ in echoes}) > 2 and len(echoes) > len(words) / 5:
        yield echoes[0], "a lemma"
