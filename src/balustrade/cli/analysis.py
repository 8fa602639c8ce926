"""The commands that read dumps."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import balustrade
from balustrade.cli.options import (
    REFERENCE_HELP,
    Control,
    Dumps,
    Encoding,
    Heads,
    Json,
    Latex,
    LayerMeans,
    MaxLength,
    Method,
    OtherWeights,
    Output,
    ParserFile,
    Protocol,
    Reference,
    Repeats,
    Seed,
    Skip,
    Threads,
    TreeFormat,
    print_lines,
    print_trees,
)
from balustrade.support.errors import EXPLORER_SENTENCES, MAX_LENGTH, SELECTION_SENTENCES


def extract(
    dumps: Dumps,
    heads: Heads = None,
    format_: TreeFormat = None,
    method: Method = None,
    protocol: Protocol = None,
    parser: ParserFile = None,
    other_weights: OtherWeights = False,
    reference: Annotated[
        Path | None,
        Option(help="Take punctuation from these trees' tags, and CoNLL-U's forms, ids and text."),
    ] = None,
    layer_means: LayerMeans = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Print each sentence's tree.

    Example: balustrade extract dump.h5 --heads L1H2,L3H4 --format jsonl
    """
    trees = balustrade.extract(
        dumps,
        heads=heads,
        method=method,
        protocol=protocol,
        parser=parser,
        other_weights=other_weights,
        reference=reference,
        layer_means=layer_means,
        encoding=encoding,
        threads=threads,
    )
    print_trees(trees, format_)


def evaluate(
    reference: Reference,
    dumps: Annotated[
        list[Path] | None,
        Argument(metavar="[DUMP...]", help="An attention dump (HDF5), or several to pool."),
    ] = None,
    trees: Annotated[
        Path | None, Option(help="With no dump: any parser's trees; - for standard input.")
    ] = None,
    heads: Heads = None,
    baseline: Annotated[
        str | None,
        Option(help="lbal, rbal, lbranch, rbranch, words+rbal or words+rbranch; next or previous."),
    ] = None,
    method: Method = None,
    protocol: Protocol = None,
    parser: ParserFile = None,
    other_weights: OtherWeights = False,
    skip: Skip = 0,
    control: Control = None,
    versus: Annotated[
        bool, Option(help="Give the strongest baseline's score, and a paired test against it.")
    ] = True,
    details: Annotated[
        bool, Option("--details", help="Also print recall by label and F1 by length.")
    ] = False,
    layer_means: LayerMeans = False,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Score extracted trees, any parser's trees or a baseline against reference trees.

    With no dump, the protocol is standard by default.

    Example: balustrade evaluate dump.h5 --reference trees.mrg --protocol standard
    """
    scores = balustrade.evaluate(
        dumps or None,
        reference,
        trees=trees,
        heads=heads,
        baseline=baseline,
        method=method,
        protocol=protocol,
        parser=parser,
        other_weights=other_weights,
        skip=skip,
        control=control,
        versus=versus,
        layer_means=layer_means,
        max_length=max_length,
        encoding=encoding,
        threads=threads,
    )
    from balustrade.cli.options import describe, latex_table  # loads numba

    lines = [latex_table({"score": scores})] if latex else describe(scores, details)
    print_lines([json.dumps(scores.summary())] if as_json else lines)


def select(
    dumps: Dumps,
    reference: Reference,
    direction: Annotated[str, Option(help="add (head addition) or remove (ablation).")] = "add",
    first: Annotated[
        int, Option(min=1, help="Select on this many sentences.")
    ] = SELECTION_SENTENCES,
    method: Method = None,
    protocol: Protocol = None,
    objective: Annotated[
        str | None, Option(help="precision (the default), or f1 (the default under standard).")
    ] = None,
    max_heads: Annotated[int | None, Option(min=1, help="Choose at most this many heads.")] = None,
    repeats: Repeats = 0,
    seed: Seed = 1,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Search greedily for the best heads, and score them on the other sentences.

    Example: balustrade select dump.h5 --reference trees.mrg --first 100
    """
    selection = balustrade.select(
        dumps,
        reference,
        direction=direction,
        first=first,
        method=method,
        protocol=protocol,
        objective=objective,
        max_heads=max_heads,
        repeats=repeats,
        seed=seed,
        max_length=max_length,
        encoding=encoding,
        threads=threads,
    )
    from balustrade.cli.options import describe_selection, latex_table  # loads numba

    scored = {"chose the heads": selection.selected_on, "held out": selection.heldout}
    lines = [latex_table(scored)] if latex else describe_selection(selection)
    print_lines([json.dumps(selection.summary())] if as_json else lines)


def explore(
    dump: Annotated[Path, Argument(help="An attention dump (HDF5).")],
    output: Output,
    reference: Annotated[Path | None, Option(help=REFERENCE_HELP)] = None,
    heads: Annotated[
        str | None, Option(help="The selected set; by default, the one that addition finds.")
    ] = None,
    method: Method = None,
    protocol: Protocol = None,
    parser: ParserFile = None,
    sentences: Annotated[int, Option(min=1, help="Show the first so many.")] = EXPLORER_SENTENCES,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Write a page that shows the heads, their balusters and the trees, with no network.

    Example: balustrade explore dump.h5 --reference trees.mrg -o page.html
    """
    balustrade.explore(
        dump,
        output,
        reference=reference,
        heads=heads,
        method=method,
        protocol=protocol,
        parser=parser,
        sentences=sentences,
        max_length=max_length,
        encoding=encoding,
        threads=threads,
    )
    print(f"wrote {output}", file=sys.stderr)
