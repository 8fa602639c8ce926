"""A reference tree: its words, its labelled spans, and its arcs if it is a dependency tree."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate
from typing import Any, Self

from balustrade.support.errors import BalustradeError
from balustrade.support.limits import tree_problem
from balustrade.treebanks.display import DisplayableTree

# The first and the last leaf, both included, counted from 0.
Span = tuple[int, int]
# First word, last word (included), label.
Phrase = tuple[int, int, str]

# As in CoNLL, words count from 1, and this is the head of the root.
ROOT = 0
NO_SPACE = "SpaceAfter=No"
# The Penn Treebank's tags, as in the literature; those of STTS, which start with $; and the
# names that other schemes have for punctuation.
_PUNCTUATION_TAG = re.compile(r"[,.:#]|``|''|-[LR]RB-|\$.*|PUNCT?|PONCT\w*|PU", re.IGNORECASE)


# The parts that a treebank may be split into.
TRAIN, DEV, TEST = PARTS = "train", "dev", "test"
_SPELLINGS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["dev", "devel", "development", "valid", "validation"], DEV),
    TEST: TEST,
}


@dataclass(frozen=True)
class Verbatim:
    """A CoNLL-U sentence's ids, forms and text, which are written back unchanged."""

    sent_id: str | None
    text: str
    rows: list[tuple[str, str, bool]]
    """The id and form of each word and multiword token, and whether a space may follow it."""


@dataclass(frozen=True)
class Arcs:
    """A dependency tree over syntactic words: the token `du` is the two words `de` and `le`."""

    words: list[str]
    token_of: list[int]
    """Each word's token, as an index into the `words` of its reference."""
    heads: list[int]
    """As in CoNLL: words count from 1, and the root's head is 0."""
    relations: list[str]
    punctuation: list[bool]
    tags: list[str] | None = None
    """Each word's UPOS, or else the treebank's own tag, or `_`. None if no word has a tag."""

    def without(self, dropped: Collection[int]) -> Self:
        """Return the tree without those tokens. What hung on a dropped word hangs on its head."""
        kept = [word for word, token in enumerate(self.token_of, 1) if token not in dropped]
        number_of = {ROOT: ROOT} | {old: new for new, old in enumerate(kept, 1)}

        def head_of(word: int) -> int:
            head = self.heads[word - 1]
            while head not in number_of:
                head = self.heads[head - 1]
            return number_of[head]

        tokens, gone = [self.token_of[word - 1] for word in kept], sorted(dropped)
        return replace(
            self,
            words=[self.words[word - 1] for word in kept],
            token_of=[token - bisect_left(gone, token) for token in tokens],
            heads=[head_of(word) for word in kept],
            relations=[self.relations[word - 1] for word in kept],
            punctuation=[self.punctuation[word - 1] for word in kept],
            tags=self.tags and [self.tags[word - 1] for word in kept],
        )

    def multiword_tokens(self) -> dict[int, list[str]]:
        """Return the words of each token that has several."""
        words: dict[int, list[str]] = {}
        for token, word in zip(self.token_of, self.words, strict=True):
            words.setdefault(token, []).append(word)
        return {token: parts for token, parts in words.items() if len(parts) > 1}

    @classmethod
    def from_json(cls, record: Any, tokens: int) -> Self:
        """Read the fields, for a sentence of so many tokens. A wrong one is a ValueError."""
        arcs = cls(**record)
        tags = arcs.words if arcs.tags is None else arcs.tags
        columns = arcs.words, arcs.token_of, arcs.heads, arcs.relations, arcs.punctuation, tags
        for column, kind in zip(columns, (str, int, int, str, bool, str), strict=True):
            if type(column) is not list or [*map(type, column)] != [kind] * len(arcs.words):
                raise ValueError("the lists under `arcs` do not fit each other")
        if arcs.token_of != sorted(arcs.token_of) or not {*arcs.token_of} <= {*range(tokens)}:
            raise ValueError("`token_of` does not fit the words")
        top_down(arcs.heads)
        return arcs


def are_named(relations: Iterable[str]) -> bool:
    """Whether any relation is more than what stands in the column of an unlabelled tree."""
    return any(relation.lower() not in ("", "_", "dep", "root") for relation in relations)


@dataclass(frozen=True)
class Reference(DisplayableTree):
    """A sentence and its phrases of two words or more. A failed parse has no words."""

    words: list[str]
    spans: list[Phrase]
    tagged: frozenset[int] | None = field(default=None, compare=False)
    """The words that are tagged as punctuation, or None if the tree has no tags."""
    arcs: Arcs | None = field(default=None, compare=False)
    text: str | None = field(default=None, compare=False)
    """The words, with a space only where the sentence had one. None if that is unknown."""
    verbatim: Verbatim | None = field(default=None, compare=False, repr=False)
    part: str | None = field(default=None, compare=False, repr=False)
    """`train`, `dev` or `test`, if its file's name says so among a treebank's files."""

    @classmethod
    def of(
        cls,
        words: Sequence[str],
        phrases: Iterable[Phrase],
        tagged: Iterable[int] | None = None,
        arcs: Arcs | None = None,
    ) -> Self:
        """Keep the distinct phrases of two words or more, and make sure of the whole sentence."""
        spans, last = {phrase for phrase in phrases if phrase[0] < phrase[1]}, len(words) - 1
        if last > 0 and not any(span[1] == last and span[0] == 0 for span in spans):
            spans.add((0, last, ""))
        return cls(list(words), sorted(spans), None if tagged is None else frozenset(tagged), arcs)

    @property
    def punctuation(self) -> frozenset[int]:
        if self.tagged is not None:
            return self.tagged
        return frozenset(index for index, word in enumerate(self.words) if is_punctuation(word))

    def without(self, dropped: Collection[int]) -> Self:
        """Return the tree over the other words."""
        kept = [index for index in range(len(self.words)) if index not in dropped]
        punctuation = self.punctuation
        tagged = (new for new, old in enumerate(kept) if old in punctuation)
        words, arcs = [self.words[index] for index in kept], self.arcs
        tree = self.of(words, regroup(self.spans, kept), tagged, arcs and arcs.without(dropped))
        if self.text and (spaces := spaces_after(self.words, self.text)):
            # A space takes a dropped word's place, so that `vine-growers` stays two words.
            text = join_words(words, [spaces[index] or index + 1 in dropped for index in kept])
            tree = replace(tree, text=text)
        return tree if dropped else replace(tree, verbatim=self.verbatim)

    def leaves_and_phrases(self) -> tuple[list[str], list[Phrase]]:
        return self.words, self.spans

    def to_json(self) -> str:
        record: dict[str, object] = {"words": self.words, "spans": self.spans}
        if self.tagged is not None:
            record["punctuation"] = sorted(self.tagged)
        if self.arcs:
            record["arcs"] = vars(self.arcs)
        if self.text is not None:
            record["text"] = self.text
        if self.part:
            record["part"] = self.part
        return json.dumps(record, ensure_ascii=False)


@dataclass(frozen=True)
class References:
    """Reference trees, with the names that they go by."""

    trees: Iterable[Reference]
    title: str
    """What error messages call them, usually their path."""
    name: str
    """What a score's signature calls them, usually their file's name."""
    filled_lines: Sequence[bool] = ()
    """For a parser's file: whether each line has text. A blank one may be a failed parse."""


def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in word)


@lru_cache(maxsize=1024)
def is_punctuation_tag(tag: str) -> bool:
    return bool(_PUNCTUATION_TAG.fullmatch(tag.split("##")[0] or tag))


def regroup(phrases: Iterable[Phrase], starts: Sequence[int]) -> Iterator[Phrase]:
    """Move phrases from small units to the tokens that start at the units `starts`.

    A token belongs to the phrases that its first unit is in. So no phrase ends inside a token,
    and phrases that were nested stay nested.
    """
    for first, last, label in phrases:
        yield bisect_left(starts, first), bisect_left(starts, last + 1) - 1, label


def top_down(heads: Sequence[int]) -> list[int]:
    """Return the words, each after its head. Heads that form no tree are a ValueError."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        if not 0 <= head <= len(heads):
            raise ValueError(f"word {word} has head {head}, but there are {len(heads)} words")
        children[head].append(word)
    ordered, depths = list(children[ROOT]), [0] * len(children)
    for word in ordered:
        ordered += children[word]
        depths[word] = depths[heads[word - 1]] + 1
    if problem := tree_problem(max(depths), 0):
        raise ValueError(problem)
    if len(ordered) < len(heads):
        raise ValueError("the heads form a cycle")
    return ordered


def spaces_after(words: Sequence[str], text: str) -> list[bool] | None:
    """Return whether a space follows each word in the text, or None if it has other characters."""
    bare, chunks = ["".join(word.split()) for word in words], text.split()
    if "".join(bare) != "".join(chunks):
        return None
    gaps = set(accumulate(map(len, chunks)))
    return [end in gaps for end in accumulate(map(len, bare))]


def join_words(words: Sequence[str], spaces: Sequence[bool]) -> str:
    """Return the words, with a space after those that have one."""
    return "".join(word + " " * space for word, space in zip(words, spaces, strict=True)).rstrip()


def part_named(path: str) -> str | None:
    """Return `train` for `en_ewt-ud-train.conllu` or `train/01.mrg`. The last such word counts."""
    words = reversed(re.findall("[a-z]+", path.lower()))
    return next((_SPELLINGS[word] for word in words if word in _SPELLINGS), None)


def heldout_part(parts: Iterable[str | None]) -> str | None:
    """Return the part to score on, or None unless there is both that and a part to fit on."""
    found = set(parts)
    return next((part for part in (TEST, DEV) if {TRAIN, part} <= found), None)


def read_json_lines(lines: Iterable[str], name: str) -> Iterator[Reference]:
    """Read what `Reference.to_json` writes."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            # `balustrade extract` writes `tokens`, and spans without labels.
            words = record["words"] if "words" in record else record["tokens"]
            spans: list[Any] = [(*span, "")[:3] for span in record["spans"]]
            json.dumps(record, ensure_ascii=False).encode()  # no halves of surrogate pairs
            valid = isinstance(words, list) and all(word.strip() for word in words)
            valid &= all([type(part) for part in span] == [int, int, str] for span in spans)
            valid &= all(0 <= first <= last < len(words) for first, last, _ in spans)
            tagged = record.get("punctuation")
            valid &= all(type(word) is int and 0 <= word < len(words) for word in tagged or [])
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            valid = False
        if not valid:
            raise BalustradeError(
                f"{name}, line {number}: expected an object with `words`, and `spans` of "
                "[first, last, label] within those words"
            )
        if problem := _nesting_problem(spans):
            raise BalustradeError(f"{name}, line {number}: {problem}")
        try:
            arcs = _json_arcs(record, words)
        except (ValueError, TypeError) as error:
            key = "arcs" if "arcs" in record else "heads"
            raise BalustradeError(f"{name}, line {number}: has wrong `{key}` ({error})") from None
        text = record.get("text")
        spaces = spaces_after(words, text) if isinstance(text, str) else None
        tree = Reference.of(words, spans, tagged, arcs)
        if record.get("part") in PARTS:
            tree = replace(tree, part=record["part"])
        yield replace(tree, text=join_words(words, spaces)) if spaces else tree


def _json_arcs(record: Any, words: list[str]) -> Arcs | None:
    if "arcs" in record:
        return Arcs.from_json(record["arcs"], len(words))
    if "heads" not in record:
        return None
    heads = record["heads"]  # as `balustrade extract` writes them
    if type(heads) is not list or [*map(type, heads)] != [int] * len(words):
        raise ValueError("expected one whole number for each word")
    top_down(heads)
    relations = record.get("relations", ["dep"] * len(words))
    if type(relations) is not list or [*map(type, relations)] != [str] * len(words):
        raise ValueError("expected one of the `relations` for each word")
    marks = [*map(is_punctuation, words)]
    return Arcs(words, [*range(len(words))], heads, relations, marks)


def _nesting_problem(phrases: Sequence[Phrase]) -> str | None:
    around: list[int] = []  # the ends of the phrases around this one
    depth = 0
    for first, last, _ in sorted(phrases, key=lambda phrase: (phrase[0], -phrase[1])):
        while around and around[-1] < first:
            around.pop()
        if around and around[-1] < last:
            return f"the span [{first}, {last}] crosses another"
        around.append(last)
        depth = max(depth, len(around))
    return tree_problem(depth, len(phrases))
