"""Dependency trees in the CoNLL formats: their arcs, and the spans that those project."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from balustrade.support.errors import BalustradeError
from balustrade.support.limits import tree_problem
from balustrade.treebanks.display import unescape
from balustrade.treebanks.labels import WORD_TAGS_OF_ARCS, find_punctuation
from balustrade.treebanks.reference import (
    NO_SPACE,
    Arcs,
    Phrase,
    Reference,
    Verbatim,
    is_punctuation,
    join_words,
    regroup,
    spaces_after,
    top_down,
)

# How a word's line starts.
WORD_ROW = r"[\d.-]+\s"
# The comment that stands for a sentence without a tree.
SKIPPED = re.compile(r"#\s*skipped\s*$")
NAMED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
# Malt-TAB, as in NLTK's dependency treebank: a word, its tag, its head, and perhaps a relation.
MALT_ROW = re.compile(r"[^\t]+\t[^\s]+\t\d+(\t\S+)?\s*$")
_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=(.*)")

# A line's number, and its fields.
Row = tuple[int, list[str]]
# A form, and its tags.
Tagged = tuple[str, tuple[str, ...]]


@dataclass(frozen=True)
class _Columns:
    """Where the fields are. The defaults are those of CoNLL-U and CoNLL-X."""

    id: int | None = 0
    form: int = 1
    tags: tuple[int, ...] = (3, 4)
    head: int = 6
    relation: int | None = 7
    expected: str = "CoNLL's 10 columns, with a form in the 2nd"

    @property
    def count(self) -> int:
        return 1 + max(self.id or 0, self.form, self.head, self.relation or 0, *self.tags)

    def fit(self, fields: Sequence[str]) -> bool:
        return len(fields) >= self.count and bool(fields[self.form])


def read_conll(lines: Iterable[str], name: str, first_line: int = 1) -> Iterator[Reference]:
    """Read CoNLL-U, CoNLL-U Plus, CoNLL-X, CoNLL 2008, CoNLL 2009 or Malt-TAB."""
    named: _Columns | None = None
    blocks = groupby(enumerate(lines, first_line), key=lambda numbered: bool(numbered[1].strip()))
    for block in (block for filled, block in blocks if filled):
        rows: list[Row] = []
        comments: dict[str, str] = {}
        skipped = False
        for number, line in block:
            word_first = MALT_ROW.match(line) or (named and named.form == 0 and "\t" in line)
            if header := NAMED_COLUMNS.match(line):
                named = _named_columns(header[1].upper().split(), f"{name}, line {number}")
            elif comment := _COMMENT.match(line):
                comments[comment[1]] = comment[2].strip()
            elif word_first or not line.startswith("#"):
                rows.append((number, _fields(line)))
            skipped |= bool(SKIPPED.match(line))
            if problem := tree_problem(0, len(rows)):
                raise BalustradeError(f"{name}, line {rows[0][0]}: {problem}")
        if rows:
            yield _sentence(rows, named or _usual_columns(rows), comments, name)
        elif skipped:
            yield Reference([], [])


def _fields(line: str) -> list[str]:
    """Split a line. conllu's own parser also splits at two spaces, which a form may hold."""
    if "\t" in line:
        return line.split("\t")
    return re.split(" +", line.strip()) if " " in line else line.split()


def _named_columns(names: list[str], where: str) -> _Columns:
    if missing := [each for each in ("ID", "FORM", "HEAD") if each not in names]:
        raise BalustradeError(f"{where}: the columns lack {' and '.join(missing)}")
    return _Columns(
        names.index("ID"),
        names.index("FORM"),
        tuple(names.index(tag) for tag in ("UPOS", "XPOS") if tag in names),
        names.index("HEAD"),
        names.index("DEPREL") if "DEPREL" in names else None,
        f"the {len(names)} columns that `global.columns` names",
    )


def _usual_columns(rows: Sequence[Row]) -> _Columns:
    """Tell the shared tasks' formats apart by the column that holds the first word's head."""
    fields = rows[0][1]
    # Numbers are no words, but for a list's `1` that stands alone with its tag.
    numbered = all(row[0] == str(number) for number, (_, row) in enumerate(rows, 1))
    if MALT_ROW.match("\t".join(fields)) and (not numbered or fields[1] in ("CD", "LS", "NUM")):
        relation = 3 if fields[3:] and fields[3].strip() else None
        return _Columns(None, 0, (1,), 2, relation, "a word, its tag and its head")
    if len(fields) <= 10 or fields[6].isdecimal():
        return _Columns()
    expected = f"{len(fields)} columns, as in the sentence's first line"
    if fields[8].isdecimal() and re.fullmatch(r"_|-?\d+", fields[9]):  # CoNLL 2009
        return _Columns(tags=(4, 5), head=8, relation=10, expected=expected)
    if fields[8].isdecimal():  # CoNLL 2008, which has no predicted head after the head
        return _Columns(head=8, relation=9, expected=expected)
    if fields[9].isdecimal():  # a parser's output in CoNLL 2009 has the predicted head alone
        return _Columns(tags=(4, 5), head=9, relation=11, expected=expected)
    return _Columns()


def _sentence(rows: list[Row], columns: _Columns, comments: dict[str, str], name: str) -> Reference:
    """Read one sentence. A multiword token such as `du` is one word, as a model reads it."""
    tokens: list[Tagged] = []
    words: list[Tagged] = []
    token_of: list[int] = []
    heads: list[int] = []
    relations: list[str] = []
    written: list[tuple[str, str, bool]] = []
    as_written: list[tuple[str, bool]] = []  # each token's form, and whether a space follows
    covered = 0
    # Two lines that ran together have twice the columns, and would lose the second word.
    width = min(len(fields) for _, fields in rows) if rows[1:] else max(10, columns.count)
    for number, fields in rows:
        where = f"{name}, line {number}"
        if len(fields) >= 2 * width - 1 and "".join(fields[width + 1 :]).strip():
            raise BalustradeError(f"{where}: has {len(fields)} columns. Is a line break missing?")
        if not columns.fit(fields):
            raise BalustradeError(f"{where}: expected {columns.expected}")
        label = str(len(heads) + 1) if columns.id is None else fields[columns.id].strip()
        try:
            identifier = parse_id_value(label)
        except (ParseException, ValueError):
            identifier = None
        if isinstance(identifier, tuple) and identifier[1] == ".":
            continue  # an empty node
        first, _, last = identifier if isinstance(identifier, tuple) else (identifier, "", 0)
        if first != len(heads) + 1 or (last and len(heads) < covered):
            raise BalustradeError(f"{where}: expected word {len(heads) + 1}, not {label!r}")
        form = fields[columns.form].strip()
        space = not any(NO_SPACE in field for field in fields[columns.form + 1 :])
        written.append((label, form, space))
        tags = (fields[column].strip() for column in columns.tags)
        tagged = unescape(form), tuple(tag for tag in tags if tag != "_")
        if len(heads) >= covered:
            tokens.append(tagged)
            as_written.append((form, space))
        if last:
            covered = last
            continue
        head = fields[columns.head].strip()
        if not head.isdecimal() or len(head) > 20:
            raise BalustradeError(f"{where}: the head {head!r} is not a word's number")
        heads.append(int(head))
        relations.append("_" if columns.relation is None else fields[columns.relation].strip())
        words.append(tagged)
        token_of.append(len(tokens) - 1)
    if not tokens:  # empty nodes alone
        return Reference([], [])
    try:
        if covered > len(heads):
            raise ValueError(f"a multiword token reaches to word {covered}, which is missing")
        top_down(heads)
        tree = _reference(tokens, tagged_arcs(words, token_of, heads, relations))
    except ValueError as error:
        raise BalustradeError(f"{name}, sentence at line {rows[0][0]}: {error}") from None
    stated = comments.get("text") or join_words(*zip(*as_written, strict=True))
    verbatim = Verbatim(comments.get("sent_id"), stated, written)
    has_all_rows = len(tree.words) == len(tokens)
    text = _text(as_written, comments.get("text"))
    return replace(tree, text=text, verbatim=verbatim if has_all_rows else None)


def _text(tokens: Sequence[tuple[str, bool]], comment: str | None) -> str | None:
    """Return the words with the spaces of `# text`, or else with those that SpaceAfter leaves."""
    forms, marked = [form for form, _ in tokens], [space for _, space in tokens]
    spaces = spaces_after(forms, comment or "") or (None if all(marked) else marked)
    if not spaces:
        return None
    # A token that is only white space is no word, and leaves one space.
    gaps = [space or forms[i + 1 : i + 2] == [""] for i, space in enumerate(spaces) if forms[i]]
    return join_words([unescape(form) for form in forms if form], gaps)


def tagged_arcs(
    words: Sequence[Tagged], token_of: list[int], heads: list[int], relations: list[str]
) -> Arcs:
    """Return the arcs. A word's first tag, its UPOS if it has one, overrules on punctuation."""
    forms = [form for form, _ in words]
    if not any(tags for _, tags in words):
        return Arcs(forms, token_of, heads, relations, [*map(is_punctuation, forms)])
    first_tags = [tags[0] if tags else "_" for _, tags in words]
    pairs = zip(_punctuation(words), first_tags, strict=True)
    marks = [mark and tag not in WORD_TAGS_OF_ARCS for mark, tag in pairs]
    return Arcs(forms, token_of, heads, relations, marks, first_tags)


def _punctuation(words: Sequence[Tagged]) -> list[bool]:
    return find_punctuation([form for form, _ in words], [tags for _, tags in words])


def _reference(tokens: list[Tagged], arcs: Arcs) -> Reference:
    """Return the tree over the tokens, without those that are only white space."""
    has_tags = any(tags for _, tags in tokens)
    if spaces := {index for index, (form, _) in enumerate(tokens) if not form}:
        tokens, arcs = [token for token in tokens if token[0]], arcs.without(spaces)
    starts = [bisect_left(arcs.token_of, token) for token in range(len(tokens))]
    phrases = regroup(project(arcs.heads, arcs.relations), starts)
    tagged = [index for index, mark in enumerate(_punctuation(tokens)) if mark]
    return Reference.of([form for form, _ in tokens], phrases, tagged if has_tags else None, arcs)


def project(heads: Sequence[int], relations: Sequence[str]) -> list[Phrase]:
    """Return each word's yield, where that is contiguous. Heads count from 1, and 0 is the root."""
    count = len(heads) + 1
    first, last, size = list(range(count)), list(range(count)), [1] * count
    phrases = []
    for word in reversed(top_down(heads)):
        if last[word] - first[word] + 1 == size[word]:
            phrases.append((first[word] - 1, last[word] - 1, relations[word - 1]))
        head = heads[word - 1]
        first[head], last[head] = min(first[head], first[word]), max(last[head], last[word])
        size[head] += size[word]
    return phrases
