"""The reference tree, as words and labelled spans."""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from balustrade.errors import BalustradeError

# First word, last word (included), label.
Phrase = tuple[int, int, str]


@dataclass(frozen=True)
class Reference:
    """A sentence and its phrases of two words or more. A failed parse has no words."""

    words: list[str]
    spans: list[Phrase]

    @classmethod
    def of(cls, words: Sequence[str], phrases: Iterable[Phrase]) -> Self:
        """Keep the distinct phrases of two words or more, and make sure of the whole sentence."""
        spans = {phrase for phrase in phrases if phrase[0] < phrase[1]}
        if len(words) > 1 and not any(span[:2] == (0, len(words) - 1) for span in spans):
            spans.add((0, len(words) - 1, ""))
        return cls(list(words), sorted(spans))

    def to_json(self) -> str:
        return json.dumps({"words": self.words, "spans": self.spans}, ensure_ascii=False)


def parse_nonempty(
    sentences: Sequence[Sequence[str]],
    parse: Callable[[Sequence[Sequence[str]]], Iterable[Reference]],
) -> list[Reference]:
    """An empty sentence is a failed parse. Parsers never see it, since they drop it or crash."""
    parsed = iter(parse([words for words in sentences if words]))
    return [next(parsed) if words else Reference([], []) for words in sentences]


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
            words, spans = record["words"], [tuple(span) for span in record["spans"]]
            valid = isinstance(words, list) and all(word.strip() for word in words)
            valid &= all([type(part) for part in span] == [int, int, str] for span in spans)
            valid &= all(0 <= first <= last < len(words) for first, last, _ in spans)
        except (ValueError, KeyError, TypeError, AttributeError):
            valid = False
        if not valid:
            raise BalustradeError(
                f"{name}, line {number}: expected an object with `words`, and `spans` of "
                "[first, last, label] within those words"
            )
        yield Reference.of(words, spans)
