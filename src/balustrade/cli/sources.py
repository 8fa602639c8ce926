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
from balustrade.support.files import STANDARD_STREAM, is_standard_output
from balustrade.support.limits import MAX_LENGTH


def attend(
    context: Context,
    model: Model,
    output: Output,
    text: Text = None,
    reference: OptionalReference = None,
    limit: Annotated[
        int | None, Option(min=1, help="Read only this many sentences, from the start.")
    ] = None,
    tokenise: Annotated[
        str | None,
        Option(
            metavar="LANG",
            help="Split raw text into words by the rules of this language. By default, only spaces "
            "separate words.",
        ),
    ] = None,
    prefix: Prefix = "",
    language: Language = None,
    sink: Annotated[
        bool | None,
        Option(
            help="Put an extra token before the sentence, to absorb the attention that would pile "
            "up on the first word. By default, only causal models get one."
        ),
    ] = None,
    as_written: AsWritten = False,
    revision: Revision = None,
    tokeniser: Tokeniser = None,
    precision: Precision = "float32",
    strip_punctuation: Annotated[
        bool,
        Option(
            "--strip-punctuation", help="Remove the punctuation before the model reads a sentence."
        ),
    ] = False,
    untrained: Annotated[
        int | None,
        Option(
            metavar="SEED",
            min=0,
            help="Give the model random weights from this seed. This makes its untrained twin.",
        ),
    ] = None,
    states: Annotated[
        bool,
        Option(
            "--states",
            help="Also store each word's input embedding and its hidden state at each layer, for "
            "`fit --on`.",
        ),
    ] = False,
    context_free: Annotated[
        bool,
        Option(
            "--context-free",
            help="Remove the context: every layer computes its attention from the input "
            "embeddings. This makes the model's context-free twin.",
        ),
    ] = False,
    hardened: Hardened = False,
    name: Annotated[
        str | None,
        Option(help="What to call the model when its heads are pooled with another model's."),
    ] = None,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Run a model, and store its attention in a file called a dump.

    The model reads the lines of `--text`, or the sentences of the treebank `--reference`.

    Example: balustrade attend --model roberta-base --reference trees.mrg -o dump.h5
    """
    count = balustrade.attend(**arguments(context))
    print(f"wrote {count} sentences to {output}", file=sys.stderr)


def import_(
    context: Context,
    archive: Annotated[
        Path,
        Argument(
            help="An .npz file with one array for each sentence, named arr_0, arr_1 and so on. "
            "Each is layers x heads x n x n."
        ),
    ],
    tokens: Annotated[
        Path, Option(help="A text file with the subwords of one sentence on each line.")
    ],
    output: Output,
    hardened: Hardened = False,
    encoding: Encoding = "utf-8",
    subwords: Annotated[
        str,
        Option(
            help="How the tokens mark word boundaries: auto, authors (vine@@ growers), wordpiece, "
            "sentencepiece, bytes, suffix or decoded."
        ),
    ] = "auto",
    values: Annotated[
        str, Option(help="What the arrays hold: auto, logits or probabilities.")
    ] = "auto",
) -> None:
    """Make a dump from attention that you computed yourself.

    Example: balustrade import attention.npz --tokens tokens.txt -o dump.h5
    """
    count = balustrade.import_attention(**arguments(context))
    print(f"wrote {count} sentences to {output}", file=sys.stderr)


def trees(
    treebank: Annotated[
        list[Path] | None, Argument(help="Files, folders or globs. The default is standard input.")
    ] = None,
    format_: Annotated[
        Literal["brackets", "jsonl"], Option("--format", help="How to print the trees.")
    ] = "brackets",
    encoding: Encoding = "utf-8",
) -> None:
    """Print a treebank as balustrade understands it, one tree a line.

    Example: balustrade trees treebank.conllu --format jsonl
    """
    found = balustrade.read_trees(*treebank or [Path(STANDARD_STREAM)], encoding=encoding)
    print_lines(tree.to_json() if format_ == "jsonl" else tree.to_brackets() for tree in found)


def parse(
    context: Context,
    parser: Annotated[Path, Option(help="A parser that `fit` wrote.")],
    text: Annotated[
        Path | None, Option(help="A file with one sentence a line. The default is standard input.")
    ] = None,
    reference: Annotated[
        Path | None, Option(help="Parse the sentences of this treebank, and not a text.")
    ] = None,
    format_: TreeFormat = None,
    tokenise: Annotated[
        str | None,
        Option(
            metavar="LANG",
            help="Split the text into words by the rules of this language. The default is the "
            "language of the parser's treebank.",
        ),
    ] = None,
    language: Language = None,
    model: Annotated[
        str | None, Option(help="Where the parser's model is now, if it has moved.")
    ] = None,
    tokeniser: Tokeniser = None,
    other_weights: OtherWeights = False,
    as_written: AsWritten = False,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Parse new text with a parser that `fit` wrote.

    Example: echo "The cat sat on the mat." | balustrade parse --parser parser.json
    """
    from balustrade.cli.printing import print_trees

    given = text or (None if reference else STANDARD_STREAM)
    print_trees(balustrade.parse(**arguments(context, text=given)), format_)


def ablate(
    context: Context,
    model: Model,
    arcs: Annotated[
        Path | None,
        Option(
            help="Block the attention between words that an arc of these dependency trees joins."
        ),
    ] = None,
    heads: Annotated[
        str | None, Option(help="Mask these heads, such as L1H2,L3H4 or the whole layer L3.")
    ] = None,
    selection: Annotated[
        Path | None, Option(help="Mask the heads in this file, which `select --json` printed.")
    ] = None,
    parser: Annotated[
        Path | None, Option(help="Mask the heads that this fitted parser weighs most.")
    ] = None,
    top: Annotated[
        int | None,
        Option(
            min=1,
            help="How many heads to mask. The default is all heads of a selection, or 8 of a "
            "parser.",
        ),
    ] = None,
    text: Text = None,
    target: Annotated[
        Path | None, Option(help="The translations of the sentences, which a translator needs.")
    ] = None,
    pairs: Annotated[
        Path | None, Option(help="A file or folder of minimal pairs, as JSON lines, CSV or TSV.")
    ] = None,
    good: Annotated[
        str, Option(help="The key or column of a pair's grammatical sentence.")
    ] = "sentence_good",
    bad: Annotated[
        str, Option(help="The key or column of a pair's ungrammatical sentence.")
    ] = "sentence_bad",
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="PATH", help="Draw the result in this PNG, PDF or SVG."),
    ] = None,
    mask: Annotated[
        Literal["zero", "uniform"],
        Option(help="Zero the heads' output, or make their attention uniform."),
    ] = "zero",
    random_sets: Annotated[
        int, Option(min=0, help="Compare with this many random sets of heads.")
    ] = 20,
    seed: Annotated[
        int,
        Option(
            min=0, help="The seed for the random sets of heads, and for the arcs' control pairs."
        ),
    ] = 1,
    limit: Annotated[
        int | None,
        Option(
            min=1,
            help="Use only this many sentences or pairs. Pairs are taken from each paradigm in "
            "turn.",
        ),
    ] = None,
    language: Annotated[
        str | None,
        Option(metavar="LANG", help="The language to read, if the text file has several."),
    ] = None,
    target_language: Annotated[
        str | None,
        Option(metavar="LANG", help="The language to read, if the target file has several."),
    ] = None,
    tokenised: Annotated[
        bool,
        Option(
            "--tokenised",
            help="The text is already split into words. This applies to the workflow's "
            "translators.",
        ),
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
    """Test whether a model uses syntax, by blocking parts of its attention.

    Either cut the attention along `--arcs`, or mask some heads. Choose those with `--heads`,
    `--selection` or `--parser`, and test the model on a `--text` or on minimal `--pairs`.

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
    """Translate standard input with a translator that the workflow trained.

    Example: echo "Thank you." | balustrade translate --model results/demo/models/en-fr
    """
    from balustrade.corpus.sentences import read_sentences

    lines = read_sentences(STANDARD_STREAM, None, encoding)
    print_lines(
        balustrade.translate(model, lines, max_length=max_length, device=device, threads=threads)
    )
