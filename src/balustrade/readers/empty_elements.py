"""The leaves of a bracketed tree that are no words: traces, other empty elements, and markup."""

import re

from balustrade.readers.bracket_nodes import Node, Tree
from balustrade.readers.labels import PHRASE_LABELS, ROOT_LABELS, category
from balustrade.syntax.reference import is_punctuation_tag

DROPPED_LABELS = {"-NONE-", "CODE"}
PSD_DROPPED_LABELS = DROPPED_LABELS | {"ID", "METADATA", "VERSION"}

_TRACE = re.compile(r"\*(PRO|pro|T\d*|U|EXP|ICH|RNR|PPA|NOT|\?)\*(-\d+)?|\*-\d+")
_STARRED = re.compile(r"\*(.*\*)?([-=][0-9A-Z]+)*")
_SIGN_TAGS = {"SYM", "LS", "FW", "NFP", "X", "NUM", "CD", "QUOT", "Z"}
# A `0` is silent as a complementiser, a preposition, a conjunction or a wh-phrase.
_SILENT_ZERO = re.compile(r"C|P|CONJ|TO|W\w*P|WPRO|WADV|WQ|SBAR|CP")
_PSD_CLAUSE = re.compile(r"IP-(MAT|SUB)|CP-(REL|THT|QUE)")


def is_psd(tree: Tree) -> bool:
    """Whether the tree is in the manner of `.psd` files, which have no `-NONE-`."""
    root = tree[0]
    nodes = [child for child in root.children if isinstance(child, Node)]
    has_id = category(root.label) in ROOT_LABELS and any(node.label == "ID" for node in nodes)
    return has_id or any(_PSD_CLAUSE.match(node.label) for node in tree)


def is_trace(word: str) -> bool:
    """Whether a leaf is an empty element in any treebank."""
    return word[0] == "*" and bool(_TRACE.fullmatch(word))


def is_unmarked_empty(word: str, parent: Node, psd: bool) -> bool:
    """Whether a leaf is an empty element, in a treebank that does not mark those with `-NONE-`.

    The label above it tells: `(C 0)` and `(NP *)` are empty, and `(NUM 0)` and `(SYM *)` are words.
    """
    if word[0] not in "0*":
        return False
    label = category(parent.label)
    is_whole_phrase = label in PHRASE_LABELS - {"X"} and len(parent.children) == 1
    if word == "0":
        return is_whole_phrase or bool(_SILENT_ZERO.fullmatch(label))
    if not _STARRED.fullmatch(word) or label in _SIGN_TAGS or is_punctuation_tag(label):
        return False
    # Only a `.psd` file has empty verbs, nouns and particles.
    return psd or label in PHRASE_LABELS
