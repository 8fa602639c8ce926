"""The commands that read attention dumps."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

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
    On,
    OptionalOutput,
    OptionalReference,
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
    arguments,
    print_lines,
)
from balustrade.support.files import is_standard_output
from balustrade.support.limits import (
    EXPLORER_SENTENCES,
    FITTING_SENTENCES,
    MAX_LENGTH,
    SELECTION_SENTENCES,
)

_SIDE_HELP = "A file that `attend` wrote, or a file of any parser's trees."


def extract(
    context: Context,
    dump: Dumps,
    heads: Heads = None,
    format_: TreeFormat = None,
    method: Method = None,
    protocol: Protocol = None,
    parser: ParserFile = None,
    other_weights: OtherWeights = False,
    reference: Annotated[
        Path | None,
        Option(
            help="Use the tags of these trees to tell what is punctuation. From CoNLL-U, also copy "
            "the forms, ids and text."
        ),
    ] = None,
    layer_means: LayerMeans = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Build a tree for each sentence of a dump, and print it.

    Example: balustrade extract dump.h5 --heads L1H2,L3H4 --format jsonl
    """
    from balustrade.cli.printing import print_trees

    trees = balustrade.extract(**arguments(context))
    print_trees(trees, format_)


def evaluate(
    context: Context,
    reference: Reference,
    dump: Annotated[
        list[Path] | None,
        Argument(
            metavar="[DUMP...]",
            help="A file that `attend` wrote. Several dumps of the same words pool their heads.",
        ),
    ] = None,
    trees: Annotated[
        Path | None,
        Option(
            help="Score this file of any parser's trees, and no dump. Use - for standard input."
        ),
    ] = None,
    heads: Heads = None,
    baseline: Annotated[
        str | None,
        Option(
            help="Score trees of a fixed shape: lbal or rbal (balanced), lbranch or rbranch (fully "
            "branching), words+rbal or words+rbranch (the same over whole words), or for "
            "arcs next or previous."
        ),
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
    """Score trees against reference trees.

    The trees are built from a dump, read from `--trees`, or those of a `--baseline`. Without a
    dump, the default protocol is standard.

    Example: balustrade evaluate dump.h5 --reference trees.mrg --protocol standard
    """
    from balustrade.cli.printing import describe_scores, latex_table

    scores = balustrade.evaluate(**arguments(context, dump=dump or None))
    lines = [latex_table({"score": scores})] if latex else describe_scores(scores, details)
    print_lines([json.dumps(scores.summary())] if as_json else lines)


def select(
    context: Context,
    dump: Dumps,
    reference: Reference,
    direction: Annotated[
        str,
        Option(
            help="With add, start from no heads (head addition). With remove, start from all (head "
            "ablation)."
        ),
    ] = "add",
    first: Annotated[
        int, Option(min=1, help="Choose the heads on this many sentences, from the start.")
    ] = SELECTION_SENTENCES,
    method: Method = None,
    protocol: Protocol = None,
    objective: Annotated[
        str | None,
        Option(
            help="The score to maximise: precision or f1. The default is f1 under the protocol "
            "standard, and precision under paper and words."
        ),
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
    """Search for the heads that give the best trees.

    The first sentences choose the heads, and the others give them a fair score.

    Example: balustrade select dump.h5 --reference trees.mrg --first 100
    """
    from balustrade.cli.printing import describe_selection, latex_table

    selection = balustrade.select(**arguments(context))
    scored = {"chose the heads": selection.selected_on, "held out": selection.heldout}
    lines = [latex_table(scored)] if latex else describe_selection(selection)
    print_lines([json.dumps(selection.summary())] if as_json else lines)


def compare(
    context: Context,
    a: Annotated[Path, Argument(help=_SIDE_HELP)],
    b: Annotated[Path, Argument(help=_SIDE_HELP)],
    reference: Reference,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Write a table and a figure in this folder."),
    ] = None,
    probe: Annotated[
        bool | None,
        Option(
            help="Fit a probe to each dump. That is the default, unless you name a method, or a "
            "protocol that has no probes."
        ),
    ] = None,
    on: On = "attention",
    first: Annotated[
        int,
        Option(min=1, help="Fit each probe on this many sentences, but on at most a third of all."),
    ] = FITTING_SENTENCES,
    heads: Heads = None,
    method: Method = None,
    protocol: Annotated[
        str | None,
        Option(
            help="The rules of scoring: standard, dependency, paper or words. For probes, the "
            "default is dependency if the reference has arcs, and standard otherwise."
        ),
    ] = None,
    skip: Skip = 0,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Test whether two models differ in their syntax.

    It gives the score of A minus that of B, with a 95% interval. If the two models have the same
    shape, it also compares each layer.

    Example: balustrade compare tuned.h5 base.h5 --reference trees.mrg -o changes
    """
    from balustrade.cli.printing import describe_comparison

    comparison = balustrade.compare(**arguments(context))
    print_lines([json.dumps(comparison.summary())] if as_json else describe_comparison(comparison))
    if output is not None:
        print(f"wrote the table and the figure in {output}", file=sys.stderr)


def fit(
    context: Context,
    dump: Dumps,
    output: OptionalOutput = None,
    reference: Annotated[
        Path | None, Option(help=f"{REFERENCE_HELP} Without them, the parser is unsupervised.")
    ] = None,
    on: On = "attention",
    first: Annotated[
        int, Option(min=1, help="Fit on this many sentences, from the start.")
    ] = FITTING_SENTENCES,
    protocol: Annotated[
        str | None,
        Option(
            help="Fit phrases (standard) or arcs (dependency). The default is arcs if the "
            "reference has them."
        ),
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
    """Fit a probe, which is a small parser, to a dump.

    The probe learns from the first reference trees, and is scored on the others.

    Example: balustrade fit dump.h5 --reference trees.mrg --first 200 -o parser.json
    """
    from balustrade.cli.printing import describe_scores, latex_table

    result = balustrade.fit(**arguments(context))
    if output:
        print(f"wrote {output}", file=sys.stderr)
    lines = [str(result.parser)]
    if result.heads:
        lines.append(f"heads with the largest weights: {','.join(result.heads)}")
    if reference:
        lines += ["", "the probe, held out:"]
        lines += describe_scores(result.heldout) if result.heldout else ["nothing; lower --first"]
    if result.stability:
        lines += ["", str(result.stability)]
    if latex:
        lines = [latex_table({"the probe, held out": result.heldout})]
    # If the parser went to standard output, nothing may follow it there.
    with redirect_stdout(sys.stderr if output and is_standard_output(output) else sys.stdout):
        print_lines([json.dumps(result.summary())] if as_json else lines)


def explore(
    context: Context,
    dump: Annotated[Path, Argument(help="A file that `attend` wrote.")],
    output: Output,
    reference: OptionalReference = None,
    heads: Annotated[
        str | None,
        Option(
            help="The heads that the page offers as the selected set. By default, head addition "
            "chooses them."
        ),
    ] = None,
    method: Method = None,
    protocol: Protocol = None,
    parser: ParserFile = None,
    sentences: Annotated[
        int, Option(min=1, help="Show this many sentences, from the start.")
    ] = EXPLORER_SENTENCES,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Write an interactive page that shows the heads and their trees.

    Example: balustrade explore dump.h5 --reference trees.mrg -o page.html
    """
    balustrade.explore(**arguments(context))
    print(f"wrote {output}", file=sys.stderr)
