"""The reference tree, as words and labelled spans, and arcs if it is a dependency tree."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from balustrade.errors import BalustradeError
from balustrade.limits import tree_problem
from balustrade.syntax.arcs import Arcs, top_down
from balustrade.syntax.display import Displayed
from balustrade.syntax.parts import PARTS
from balustrade.syntax.writing import Verbatim, joined, spaces_after

# First word, last word (included), label.
Phrase = tuple[int, int, str]

# The Penn Treebank's tags, as in the literature; those of STTS, which start with $; and the
# names that other schemes have for punctuation.
_PUNCTUATION_TAG = re.compile(r"[,.:#]|``|''|-[LR]RB-|\$.*|PUNCT?|PONCT\w*|PU", re.IGNORECASE)


def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in word)


@lru_cache(maxsize=1024)
def is_punctuation_tag(tag: str) -> bool:
    return bool(_PUNCTUATION_TAG.fullmatch(tag.split("##")[0] or tag))


@dataclass(frozen=True)
class Reference(Displayed):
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
            text = joined(words, [spaces[index] or index + 1 in dropped for index in kept])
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
    """For error messages."""
    name: str
    """For signatures."""
    filled_lines: Sequence[bool] = ()
    """For a parser's file: whether each line has text. A blank one may be a failed parse."""


def regroup(phrases: Iterable[Phrase], starts: Sequence[int]) -> Iterator[Phrase]:
    """Move phrases from small units to the tokens that start at the units `starts`.

    A token belongs to the phrases that its first unit is in. So no phrase ends inside a token,
    and phrases that were nested stay nested.
    """
    for first, last, label in phrases:
        yield bisect_left(starts, first), bisect_left(starts, last + 1) - 1, label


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
        yield replace(tree, text=joined(words, spaces)) if spaces else tree


def _json_arcs(record: Any, words: list[str]) -> Arcs | None:
    if "arcs" in record:
        return Arcs.from_json(record["arcs"], len(words))
    if "heads" not in record:
        return None
    heads = record["heads"]  # as `balustrade extract` writes them, without relations
    if type(heads) is not list or [*map(type, heads)] != [int] * len(words):
        raise ValueError("expected one whole number for each word")
    top_down(heads)
    marks = [*map(is_punctuation, words)]
    return Arcs(words, [*range(len(words))], heads, ["dep"] * len(words), marks)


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
