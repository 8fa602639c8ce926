"""The commands that read a model, a text or a treebank. `analysis.py` has those for dumps."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

import balustrade
from balustrade.cli.options import (
    AsWritten,
    Device,
    Encoding,
    Hardened,
    Json,
    Language,
    MaxLength,
    Model,
    OptionalReference,
    OtherWeights,
    Output,
    Precision,
    Prefix,
    Revision,
    Text,
    Threads,
    Tokeniser,
    TreeFormat,
    arguments,
    print_lines,
)
from balustrade.support.errors import MAX_LENGTH
from balustrade.support.files import STANDARD_STREAM, is_standard_output


def attend(
    context: Context,
    model: Model,
    output: Output,
    text: Text = None,
    reference: OptionalReference = None,
    limit: Annotated[int | None, Option(min=1, help="Read only the first so many.")] = None,
    tokenise: Annotated[
        str | None, Option(metavar="LANG", help="Tokenise the text. By default, spaces part words.")
    ] = None,
    prefix: Prefix = "",
    language: Language = None,
    sink: Annotated[
        bool | None,
        Option(help="By default a causal model first reads a token that takes its idle attention."),
    ] = None,
    as_written: AsWritten = False,
    revision: Revision = None,
    tokeniser: Tokeniser = None,
    precision: Precision = "float32",
    strip_punctuation: Annotated[
        bool, Option("--strip-punctuation", help="Keep punctuation from the model.")
    ] = False,
    untrained: Annotated[
        int | None, Option(metavar="SEED", min=0, help="Give the model random weights: a control.")
    ] = None,
    context_free: Annotated[
        bool, Option("--context-free", help="Let every layer attend from the embeddings: a rival.")
    ] = False,
    hardened: Hardened = False,
    name: Annotated[str | None, Option(help="The model's name in pooled heads.")] = None,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Dump a model's attention over a text or a treebank.

    Example: balustrade attend --model roberta-base --reference trees.mrg -o dump.h5
    """
    count = balustrade.attend(**arguments(context))
    print(f"wrote {count} sentences to {output}", file=sys.stderr)


def import_(
    context: Context,
    archive: Annotated[Path, Argument(help="arr_0, arr_1, ...: layers x heads x n x n each.")],
    tokens: Annotated[Path, Option(help="A sentence a line; @@ ends a subword inside a word.")],
    output: Output,
    hardened: Hardened = False,
    encoding: Encoding = "utf-8",
    subwords: Annotated[
        str,
        Option(
            help="Their marks: auto, authors, wordpiece, sentencepiece, bytes, suffix or decoded."
        ),
    ] = "auto",
    values: Annotated[str, Option(help="auto, logits or probabilities.")] = "auto",
) -> None:
    """Make a dump from logits or probabilities in an .npz file.

    Example: balustrade import attention.npz --tokens tokens.txt -o dump.h5
    """
    count = balustrade.import_attention(**arguments(context))
    print(f"wrote {count} sentences to {output}", file=sys.stderr)


def trees(
    treebank: Annotated[
        list[Path] | None, Argument(help="Files, folders or globs; by default, standard input.")
    ] = None,
    format_: Annotated[Literal["brackets", "jsonl"], Option("--format")] = "brackets",
    encoding: Encoding = "utf-8",
) -> None:
    """Print a treebank as it was understood, one tree a line.

    Example: balustrade trees treebank.conllu --format jsonl
    """
    found = balustrade.read_trees(*treebank or [Path(STANDARD_STREAM)], encoding=encoding)
    print_lines(tree.to_json() if format_ == "jsonl" else tree.to_brackets() for tree in found)


def parse(
    context: Context,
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
    from balustrade.cli.printing import print_trees

    given = text or (None if reference else STANDARD_STREAM)
    print_trees(balustrade.parse(**arguments(context, text=given)), format_)


def ablate(
    context: Context,
    model: Model,
    arcs: Annotated[
        Path | None, Option(help="Cut the attention along the arcs of these dependency trees.")
    ] = None,
    heads: Annotated[
        str | None, Option(help="Or mask these heads, such as L1H2,L3H4 or the layer L3.")
    ] = None,
    selection: Annotated[
        Path | None, Option(help="Or the heads in this output of `select --json`.")
    ] = None,
    parser: Annotated[Path | None, Option(help="Or this parser's strongest heads.")] = None,
    top: Annotated[
        int | None,
        Option(min=1, help="How many of the selection's heads (all), or the parser's (8)."),
    ] = None,
    text: Text = None,
    target: Annotated[
        Path | None, Option(help="For a translator: the sentences' translations.")
    ] = None,
    pairs: Annotated[
        Path | None, Option(help="A file or folder of minimal pairs, as JSON lines, CSV or TSV.")
    ] = None,
    good: Annotated[str, Option(help="The good sentence's key or column.")] = "sentence_good",
    bad: Annotated[str, Option(help="The bad sentence's key or column.")] = "sentence_bad",
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="PATH", help="Draw the result in this PNG, PDF or SVG."),
    ] = None,
    mask: Annotated[
        Literal["zero", "uniform"],
        Option(help="Zero the heads' output, or make their attention uniform."),
    ] = "zero",
    random_sets: Annotated[int, Option(min=0, help="Compare with so many random sets.")] = 20,
    seed: Annotated[int, Option(min=0, help="For the random sets and the arcs' controls.")] = 1,
    limit: Annotated[
        int | None, Option(min=1, help="Use the first so many lines, or pairs of all paradigms.")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="LANG", help="Which to read, if the text has several.")
    ] = None,
    target_language: Annotated[
        str | None, Option(metavar="LANG", help="The same for the target.")
    ] = None,
    tokenised: Annotated[
        bool, Option("--tokenised", help="For our translators: spaces already part the words.")
    ] = False,
    prefix: Prefix = "",
    tokeniser: Tokeniser = None,
    revision: Revision = None,
    precision: Precision = "float32",
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Test whether a model uses syntax: cut its attention along arcs, or mask its heads.

    Example: balustrade ablate --model gpt2 --arcs en_pud-ud-test.conllu --limit 300 -o cuts.png
    """
    ablation = balustrade.ablate(**arguments(context))
    if output is None or not is_standard_output(output):
        print_lines([json.dumps(ablation.summary()) if as_json else str(ablation)])


def translate(
    model: Annotated[Path, Option(help="A translator's folder.")],
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Translate standard input, line by line.

    Example: echo "Thank you." | balustrade translate --model results/demo/models/en-fr
    """
    from balustrade.corpus.sentences import read_sentences

    lines = read_sentences(STANDARD_STREAM, None, encoding)
    print_lines(
        balustrade.translate(model, lines, max_length=max_length, device=device, threads=threads)
    )
