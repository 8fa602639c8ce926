"""Reference trees that a user holds in memory."""

from collections.abc import Iterable
from typing import Any

from balustrade.errors import BalustradeError
from balustrade.readers.brackets import read_brackets
from balustrade.readers.withheld import skip_withheld
from balustrade.syntax.display import Displayed
from balustrade.syntax.escapes import escape, escape_label
from balustrade.syntax.reference import Reference


def held_references(trees: object) -> list[Reference]:
    """Read one tree or several. Each is one of ours, an `nltk.Tree`, or a string of brackets."""
    several = isinstance(trees, Iterable) and not _is_nltk_tree(trees)
    listed: Any = trees if several else [trees]
    found = (_reference(tree, f"tree {number}") for number, tree in enumerate(listed, 1))
    return list(skip_withheld(found, "the reference"))


def _reference(tree: object, name: str) -> Reference:
    if isinstance(tree, Reference):
        return tree
    if isinstance(tree, Displayed):
        return Reference.of(*tree.leaves_and_phrases())
    if not (isinstance(tree, str) or _is_nltk_tree(tree)):
        raise BalustradeError(
            f"{name}: is of type {type(tree).__name__}, and not one of balustrade's trees, "
            "an nltk.Tree or a string of brackets"
        )
    text = tree if isinstance(tree, str) else _brackets(tree, name)
    found = list(read_brackets(text.split("\n"), name, labelled=not isinstance(tree, str)))
    if len(found) != 1:
        raise BalustradeError(f"{name}: holds {len(found)} trees; give one for each sentence")
    return found[0]


def _is_nltk_tree(tree: object) -> bool:
    """Tell without importing nltk, which is slow."""
    return isinstance(tree, list) and hasattr(tree, "label")


def _brackets(node: Any, name: str) -> str:
    """Write an `nltk.Tree` out, so that it is read as the same tree in a file would be."""
    if isinstance(node, str):
        return escape(node)
    if not _is_nltk_tree(node):
        raise BalustradeError(f"{name}: has the leaf {node!r}, which is no string")
    children = " ".join(_brackets(child, name) for child in node)
    return f"({escape_label(str(node.label())) or 'ROOT'} {children})" if children else "(X )"
