"""Reference trees from any program that turns a tokenised sentence a line into a tree a line."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from balustrade.errors import BalustradeError
from balustrade.syntax.alignment import align_words
from balustrade.syntax.brackets import read_brackets
from balustrade.syntax.escapes import escape
from balustrade.syntax.reference import Reference, parse_nonempty
from balustrade.text import read_lines

SHOWN_LINES = 10


def parse_with_command(sentences: Sequence[Sequence[str]], command: str) -> list[Reference]:
    """Run `command` in a shell. It reads brackets as `-LRB-` and so on, and UTF-8 otherwise."""
    return parse_nonempty(sentences, lambda nonempty: _parse(nonempty, command))


def _parse(sentences: Sequence[Sequence[str]], command: str) -> list[Reference]:
    text = "".join(" ".join(map(escape, words)) + "\n" for words in sentences)
    name = f"the output of `{command}`"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "parser's output")
        with output.open("wb") as file:
            done = subprocess.run(
                command, shell=True, input=text.encode(), stdout=file, stderr=subprocess.PIPE
            )
        if done.returncode:
            said = "\n  ".join(done.stderr.decode(errors="replace").splitlines()[-SHOWN_LINES:])
            raise BalustradeError(f"`{command}` ended with status {done.returncode}:\n  {said}")
        lines = list(read_lines(output))
    if len(lines) != len(sentences):
        raise BalustradeError(
            f"{name} has {len(lines)} lines for {len(sentences)} sentences. It must have one tree "
            "a line, with (()) or an empty line for a sentence that cannot be parsed."
        )
    references = []
    for number, (line, words) in enumerate(zip(lines, sentences, strict=True), 1):
        trees = list(read_brackets([line], name, first_line=number))
        try:
            if len(trees) > 1:
                raise BalustradeError(f"has {len(trees)} trees")
            parsed = trees and trees[0].words
            references.append(align_words(trees[0], words) if parsed else Reference([], []))
        except BalustradeError as error:
            raise BalustradeError(f"{name}, line {number}: {error}") from None
    return references
