"""Keeps a sentence on which a parser crashes from ending the parsing of all the others."""

import logging
from collections.abc import Callable, Sequence

from balustrade.errors import BalustradeError
from balustrade.syntax.reference import Reference

log = logging.getLogger(__name__)

Sentences = Sequence[Sequence[str]]

# So many crashes in a row are the parser's fault, and not the sentences'.
MOST_IN_A_ROW = 5


class ParserCrashError(BalustradeError):
    """A parser gave up on a batch of sentences, perhaps because of only one."""


def parse_around_crashes(
    sentences: Sentences, parse: Callable[[Sentences], list[Reference]]
) -> list[Reference]:
    """Return a tree for each sentence. One that is empty, or crashes the parser, has no words.

    A batch that crashes is halved, until the sentence stands alone.
    """
    trees = [Reference([], []) for _ in sentences]
    nonempty = [index for index, words in enumerate(sentences) if words]
    pending = [nonempty] if nonempty else []
    crashes_in_a_row = 0
    while pending:
        batch = pending.pop()
        try:
            parsed = parse([sentences[index] for index in batch])
        except ParserCrashError as crash:
            if half := len(batch) // 2:
                pending += [batch[half:], batch[:half]]
                continue
            crashes_in_a_row += 1
            if crashes_in_a_row == min(MOST_IN_A_ROW, len(nonempty)):
                raise
            log.warning("sentence %d is skipped, since %s", batch[0] + 1, crash)
        else:
            crashes_in_a_row = 0
            for index, tree in zip(batch, parsed, strict=True):
                trees[index] = tree
    return trees
