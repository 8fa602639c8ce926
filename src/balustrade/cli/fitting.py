"""The commands that fit a parser and apply it."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Option

import balustrade
from balustrade.cli.options import (
    REFERENCE_HELP,
    AsWritten,
    Control,
    Device,
    Dumps,
    Encoding,
    Heads,
    Json,
    Language,
    Latex,
    MaxLength,
    OtherWeights,
    Repeats,
    Seed,
    Threads,
    Tokeniser,
    TreeFormat,
    print_lines,
    print_trees,
)
from balustrade.support.errors import FITTING_SENTENCES, MAX_LENGTH
from balustrade.support.files import is_standard_output
from balustrade.support.text import STANDARD_INPUT


def fit(
    dumps: Dumps,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="PATH", help="The file to write; - for standard output."),
    ] = None,
    reference: Annotated[
        Path | None, Option(help=f"{REFERENCE_HELP} Without it, no trees are used.")
    ] = None,
    first: Annotated[int, Option(min=1, help="Fit on this many sentences.")] = FITTING_SENTENCES,
    protocol: Annotated[
        str | None,
        Option(help="standard (phrases), or dependency: the default if the reference has arcs."),
    ] = None,
    heads: Heads = None,
    control: Control = None,
    repeats: Repeats = 0,
    seed: Seed = 1,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Fit a parser to a model's attention. With trees it is a probe, and is scored on the rest.

    Example: balustrade fit dump.h5 --reference trees.mrg --first 200 -o parser.json
    """
    from balustrade.cli.options import describe, latex_table  # loads numba

    result = balustrade.fit(
        dumps,
        reference,
        output,
        first=first,
        protocol=protocol,
        heads=heads,
        control=control,
        repeats=repeats,
        seed=seed,
        max_length=max_length,
        encoding=encoding,
        threads=threads,
    )
    if output:
        print(f"wrote {output}", file=sys.stderr)
    lines = [str(result.parser), f"heads with the largest weights: {','.join(result.heads)}"]
    if reference:
        lines += ["", "the probe, held out:"]
        lines += describe(result.heldout) if result.heldout else ["nothing; lower --first"]
    if result.stability:
        lines += ["", str(result.stability)]
    if latex:
        lines = [latex_table({"the probe, held out": result.heldout})]
    # If the parser went to standard output, nothing may follow it there.
    with redirect_stdout(sys.stderr if output and is_standard_output(output) else sys.stdout):
        print_lines([json.dumps(result.summary())] if as_json else lines)


def parse(
    parser: Annotated[Path, Option(help="A parser that `fit` wrote.")],
    text: Annotated[
        Path | None, Option(help="A sentence a line; by default, standard input.")
    ] = None,
    reference: Annotated[Path | None, Option(help="Parse the words of this treebank.")] = None,
    format_: TreeFormat = None,
    tokenise: Annotated[
        str | None,
        Option(metavar="LANG", help="Cut words by its rules; by default, the treebank's."),
    ] = None,
    language: Language = None,
    model: Annotated[str | None, Option(help="Where the parser's model is, if it moved.")] = None,
    tokeniser: Tokeniser = None,
    other_weights: OtherWeights = False,
    as_written: AsWritten = False,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Print the tree of each line of a text, with a fitted parser and its model.

    Example: echo "The cat sat on the mat." | balustrade parse --parser parser.json
    """
    trees = balustrade.parse(
        parser,
        text=text or (None if reference else STANDARD_INPUT),
        reference=reference,
        tokenise=tokenise,
        language=language,
        model=model,
        tokeniser=tokeniser,
        other_weights=other_weights,
        as_written=as_written,
        max_length=max_length,
        encoding=encoding,
        device=device,
        threads=threads,
    )
    print_trees(trees, format_)
