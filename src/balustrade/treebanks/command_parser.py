"""Gets reference trees from any parser that runs as a command, even if some sentences crash it."""

import logging
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from balustrade.support.errors import BalustradeError, StoppedError
from balustrade.support.text import read_lines
from balustrade.treebanks.alignment import align_words
from balustrade.treebanks.brackets import read_brackets
from balustrade.treebanks.conll import WORD_ROW, read_conll
from balustrade.treebanks.display import escape
from balustrade.treebanks.reference import Reference

log = logging.getLogger(__name__)

Sentences = Sequence[Sequence[str]]
# The number of a tree's first line, and the trees that were read from there.
Printed = tuple[int, list[Reference]]

# So many crashes in a row are the parser's fault, and not the sentences'.
_MAX_CRASHES_IN_A_ROW = 5
# An error quotes the last so many lines that the parser wrote to standard error.
_SHOWN_LINES = 10
# The lowest exit status that is the shell's own.
_CANNOT_START = 126
# For a program that a signal ended, a shell adds the signal's number to this.
_KILLED = 128
# The Stanford parser prints this in place of a tree that it fails to print.
_STANFORD_FAILURE = "SENTENCE_SKIPPED_OR_UNPARSABLE"


class ParserCrashError(BalustradeError):
    """A parser gave up on a batch of sentences, perhaps because of only one."""


def parse_with_command(sentences: Sentences, command: str) -> tuple[list[Reference], str]:
    """Run `command` in a shell, and return its trees and their kind: `parsed` or `projected`.

    It reads brackets as `-LRB-` and so on. It prints a bracketed tree a line, or CoNLL-U.
    If it crashes, it is run again without the sentence that it crashed on.
    """
    kind = "parsed"

    def parse(batch: Sentences) -> list[Reference]:
        nonlocal kind
        lines = _run(command, batch)
        is_conll = any(re.match(WORD_ROW, line) for line in lines)
        if is_conll:
            kind = "projected"
        only_comments = any(lines) and all(line.startswith("#") for line in lines if line)
        return list(_trees(lines, batch, f"the output of `{command}`", is_conll or only_comments))

    return parse_around_crashes(sentences, parse), kind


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
            if crashes_in_a_row == min(_MAX_CRASHES_IN_A_ROW, len(nonempty)):
                raise
            log.warning("sentence %d is skipped, since %s", batch[0] + 1, crash)
        else:
            crashes_in_a_row = 0
            for index, tree in zip(batch, parsed, strict=True):
                trees[index] = tree
    return trees


def _trees(lines: list[str], sentences: Sentences, name: str, conll: bool) -> Iterator[Reference]:
    """Yield the tree that was printed for each sentence, over that sentence's words."""
    if conll:
        printed, unit, advice = list(_conll_trees(lines, name)), "trees", "a comment alone"
    else:
        printed, unit, advice = list(_bracketed_trees(lines, name)), "lines", "(())"
    if len(printed) != len(sentences):
        raise BalustradeError(
            f"{name} has {len(printed)} {unit} for {len(sentences)} sentences. It must have one "
            f"for each, with {advice} for a sentence that cannot be parsed."
        )
    for (number, trees), words in zip(printed, sentences, strict=True):
        try:
            yield _align(trees, words)
        except BalustradeError as error:
            raise BalustradeError(f"{name}, line {number}: {error}") from None


def _run(command: str, sentences: Sentences) -> list[str]:
    text = "".join(" ".join(map(escape, words)) + "\n" for words in sentences)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "parser's output")
        with output.open("wb") as file:
            done = subprocess.run(
                command, shell=True, input=text.encode(), stdout=file, stderr=subprocess.PIPE
            )
        if done.returncode:
            said = "\n  ".join(done.stderr.decode(errors="replace").splitlines()[-_SHOWN_LINES:])
            # No sentence is to blame if the shell cannot start the program, or a signal ends it.
            failure = ParserCrashError if 0 < done.returncode < _CANNOT_START else BalustradeError
            if done.returncode < 0 or done.returncode > _KILLED:  # as for want of memory
                failure = StoppedError
            raise failure(f"`{command}` ended with status {done.returncode}:\n  {said}")
        return list(read_lines(output))


def _bracketed_trees(lines: Sequence[str], name: str) -> Iterator[Printed]:
    for number, line in enumerate(lines, 1):
        failed = line == _STANFORD_FAILURE
        yield number, [] if failed else list(read_brackets([line], name, first_line=number))


def _conll_trees(lines: Sequence[str], name: str) -> Iterator[Printed]:
    for filled, block in groupby(enumerate(lines, 1), key=lambda row: bool(row[1].strip())):
        if filled:
            numbers, rows = zip(*block, strict=True)
            yield numbers[0], list(read_conll(rows, name, first_line=numbers[0]))


def _align(trees: Sequence[Reference], words: Sequence[str]) -> Reference:
    if len(trees) > 1:
        raise BalustradeError(f"has {len(trees)} trees")
    if trees and trees[0].words:
        return align_words(trees[0], words)
    return Reference([], [])
