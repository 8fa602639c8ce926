"""Cuts a text of brackets into trees of nodes, and finds the leaves that are not words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from balustrade.support.errors import BalustradeError
from balustrade.support.limits import TREE_DEPTH, TREE_NODES, tree_problem
from balustrade.treebanks.display import escape
from balustrade.treebanks.labels import PHRASE_LABELS, ROOT_LABELS, category
from balustrade.treebanks.reference import is_punctuation_tag

ESCAPE_ADVICE = "Write a bracket that belongs to a word as -LRB- or -RRB-."
# White space, SGML tags, and elements such as <DATE>...</DATE> that hold neither tree nor sentence.
SGML = (
    r"(?:\s|<(?!(?i:s|seg|sentence|p)\b)(?P<element>\w+)[^<>]*+>\s*+[^<>(][^<>]*+</(?P=element)>"
    r"|<[/?!]?[A-Za-z-][^<>]*+>)*"
)
# A sentence's number, or an id with a number in it.
NUMBER = r"(?=[^\s()]*\d)[\w.:/#-]++\s*+(?=\(|$)"

# An opening bracket with its label, a closing bracket, or a word.
_TOKEN = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+", re.ASCII)
_COMMENT = re.compile(r"\s*(#|%%|\*x\*)")
_SGML, _NUMBER = re.compile(SGML), re.compile(NUMBER)
_STATED = re.compile(r"\s*(?:#|%%)\s*(?:::snt\s|(?:text|sent|sentence)\s*[=:])(.*\w.*)", re.I)
# A space such as the no-break one stays for now, unless it touches a bracket or a label.
_ODD_SPACE = re.compile(r"[^\S \t]")
_BETWEEN_NODES = re.compile(
    r"""(?<=\() \s*+ [^\s()]++ [^\S \t] [^()]*  # after a label, and then between its words too
    | (?<=\() \s+ | (?<=\)) [^\S \t]+ | (?<![^\S \t]) [^\S \t]++ (?=\()""",
    re.VERBOSE,
)
# discbracket's two forms: `(S (NP 0) (VP 1))`, a tab and the words; or `(NP 0=word)` and a comment.
_INDEX = re.compile(r"(?<= )\d{1,6}(?=\))")
_LEAF = re.compile(r"[^\s()]+(?=\))")

# What stands under these labels is no word: an empty element, or markup.
DROPPED_LABELS = {"-NONE-", "CODE"}
PSD_DROPPED_LABELS = DROPPED_LABELS | {"ID", "METADATA", "VERSION"}
_TRACE = re.compile(r"\*(PRO|pro|T\d*|U|EXP|ICH|RNR|PPA|NOT|\?)\*(-\d+)?|\*-\d+")
_STARRED = re.compile(r"\*(.*\*)?([-=][0-9A-Z]+)*")
_SIGN_TAGS = {"SYM", "LS", "FW", "NFP", "X", "NUM", "CD", "QUOT", "Z"}
# A `0` is silent as a complementiser, a preposition, a conjunction or a wh-phrase.
_SILENT_ZERO = re.compile(r"C|P|CONJ|TO|W\w*P|WPRO|WADV|WQ|SBAR|CP")
_PSD_CLAUSE = re.compile(r"IP-(MAT|SUB)|CP-(REL|THT|QUE)")


@dataclass(slots=True, eq=False)
class Node:
    """A pair of brackets, with the words and nodes between them."""

    label: str
    """What follows the opening bracket. In some styles that is a word."""
    line: int
    parent: "Node | None" = field(repr=False)
    children: "list[Node | str]" = field(default_factory=list, repr=False)
    touches_word: bool = False
    """Whether the opening bracket follows a word without a space, as in `sign(ed)`."""
    ends_in_space: bool = False
    stated: tuple[str, ...] = ()
    """For a root: the sentence, as the comments before the tree give it."""

    def words(self) -> list[str]:
        return [child for child in self.children if isinstance(child, str)]

    def is_innermost(self) -> bool:
        return all(isinstance(child, str) for child in self.children)

    def is_only_child(self) -> bool:
        return self.parent is not None and len(self.parent.children) == 1


# A tree's nodes, in the order in which they open.
RawTree = list[Node]


def scan_trees(lines: Iterable[str], name: str, first_line: int) -> Iterator[RawTree]:
    """Yield the trees, however they are laid out."""
    scanner = _Scanner(name)
    for number, line in enumerate(lines, first_line):
        yield from scanner.read(line, number)
    scanner.finish()


class _Scanner:
    def __init__(self, name: str) -> None:
        self._name = name
        self._tree: RawTree = []
        self._open: list[Node] = []
        self._stated: list[str] = []
        self._size = 0
        self._number_line = 0
        """Where a sentence's number waits for its tree."""

    def read(self, line: str, number: int) -> list[RawTree]:
        """Return the trees that end on this line."""
        if not self._open and _COMMENT.match(line):
            if stated := _STATED.match(line):
                self._stated = [*self._stated[-1:], stated[1].strip()]
            return []
        if not self._open and ")\t" in line:
            line = _without_discbracket_tail(line)
        if _ODD_SPACE.search(line):
            line = _BETWEEN_NODES.sub(lambda found: _ODD_SPACE.sub(" ", found[0]), line)
        trees: list[RawTree] = []
        position = 0
        while position < len(line):
            if not self._open:
                position = self._skip_markup(line, number, position, first=not trees)
                if position == len(line):
                    break
            position = self._read_nodes(line, number, position)
            if not self._open:
                self._tree[0].stated, self._stated = tuple(self._stated), []
                trees.append(self._tree)
        return trees

    def finish(self) -> None:
        if self._open:
            raise self._unclosed()
        if self._number_line:
            raise self._error(self._number_line, "a sentence's number has no tree after it")

    def _skip_markup(self, line: str, number: int, position: int, first: bool) -> int:
        """Return where the line's next tree starts, or the line's length."""
        if markup := _SGML.match(line, position):
            position = markup.end()
        if first and (numbered := _NUMBER.match(line, position)):
            self.finish()
            position, self._number_line = numbered.end(), number
        if position < len(line) and line[position] != "(":
            stray = line[position:].split()[0][:40]
            problem = "a closing bracket too many" if stray[0] == ")" else f"{stray!r} in no tree"
            if self._tree:
                problem += f" (the tree before it starts on line {self._tree[0].line})"
            raise self._error(number, f"{problem}. {ESCAPE_ADVICE}" if "\\)" in line else problem)
        if position < len(line):
            self._tree, self._size, self._number_line = [], 0, 0
        return position

    def _read_nodes(self, line: str, number: int, position: int) -> int:
        """Read on to the end of the tree or of the line, and return that position."""
        stack = self._open
        for found in _TOKEN.finditer(line, position):
            token, start = found[0], found.start()
            if token == ")":
                stack.pop().ends_in_space = start == 0 or line[start - 1].isspace()
                if not stack:
                    return found.end()
                continue
            if token.isspace():
                continue
            if token[0] == "(":
                node = Node(token[1:].strip(), number, stack[-1] if stack else None)
                if stack:
                    if start == 0 and category(node.label) in ROOT_LABELS:
                        raise self._unclosed()
                    siblings = stack[-1].children
                    node.touches_word = bool(siblings and start) and line[start - 1] not in " \t)"
                    siblings.append(node)
                stack.append(node)
                self._tree.append(node)
            elif stack[-1].label or stack[-1].children:
                stack[-1].children.append(token)
            else:  # the label stands on the line after its bracket
                stack[-1].label = token.strip()
            self._size += 1
            if len(stack) > TREE_DEPTH or self._size > TREE_NODES:
                raise self._error(self._tree[0].line, str(tree_problem(len(stack), self._size)))
        return len(line)

    def _unclosed(self) -> BalustradeError:
        return self._error(self._tree[0].line, "the tree that starts here lacks a `)`")

    def _error(self, line: int, problem: str) -> BalustradeError:
        return BalustradeError(f"{self._name}, line {line}: {problem}")


def _without_discbracket_tail(line: str) -> str:
    """Return a discbracket tree with its words in place, or else the line as it is."""
    tree, _, tail = line.partition("\t")
    leaves, words = _LEAF.findall(tree), tail.split()
    if not leaves or tree.count("(") != tree.count(")"):
        return line
    if all(re.match(r"\d+=", leaf) for leaf in leaves) and not tail.lstrip().startswith("("):
        return tree
    if sorted(leaves) == sorted(map(str, range(len(words)))):
        return _INDEX.sub(lambda index: f"{index[0]}={escape(words[int(index[0])])}", tree)
    return line


def is_psd(tree: RawTree) -> bool:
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
