"""The command line. Results go to standard output; progress and warnings to standard error."""

import io
import json
import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import balustrade
from balustrade.errors import BalustradeError
from balustrade.files import cause

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Dump = Annotated[Path, Argument(metavar="DUMP", help="An attention dump (HDF5).")]
Reference = Annotated[
    Path, Option(help="One tree for each sentence: a file, folder or glob of brackets or CoNLL.")
]
Heads = Annotated[str | None, Option(help="Use these heads, such as L1H2,L3H4, and not all.")]
LayerMeans = Annotated[
    bool, Option("--layer-means", help="Add each layer's mean as a head, like the authors' script.")
]
Method = Annotated[Literal["balusters"], Option(help="How trees are extracted.")]
Protocol = Annotated[Literal["paper"], Option(help="What the leaves are, and how spans count.")]
MaxLength = Annotated[int, Option(min=1, help="Skip sentences of more subwords, EOS included.")]
Encoding = Annotated[str, Option(help="The encoding of the text file.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object, with scores as fractions.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"balustrade {balustrade.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Constituency trees from a Transformer encoder's attention (Mareček and Rosa, 2019)."""


@app.command("import")
def import_(
    archive: Annotated[Path, Argument(help="arr_0, arr_1, ...: layers x heads x n x n each.")],
    tokens: Annotated[Path, Option(help="A sentence a line; @@ ends a subword inside a word.")],
    output: Annotated[Path, Option("--output", "-o", help="The dump to write.")],
    encoding: Encoding = "utf-8",
) -> None:
    """Make a dump from logits or probabilities in an .npz file.

    Example: balustrade import attention.npz --tokens tokens.txt -o dump.h5
    """
    count = balustrade.import_attention(archive, tokens, output, encoding=encoding)
    print(f"wrote {count} sentences to {output}", file=sys.stderr)


@app.command()
def extract(
    dump: Dump,
    heads: Heads = None,
    format_: Annotated[Literal["brackets", "jsonl"], Option("--format")] = "brackets",
    layer_means: LayerMeans = False,
    method: Method = "balusters",
    protocol: Protocol = "paper",
) -> None:
    """Print each sentence's tree on a line.

    Example: balustrade extract dump.h5 --heads L1H2,L3H4 --format jsonl
    """
    for tree in balustrade.extract(dump, heads=heads, layer_means=layer_means):
        print(tree.to_json() if format_ == "jsonl" else tree.to_brackets())


@app.command()
def evaluate(
    dump: Dump,
    reference: Reference,
    heads: Heads = None,
    baseline: Annotated[str | None, Option(help="Score lbal, rbal, lbranch or rbranch.")] = None,
    layer_means: LayerMeans = False,
    method: Method = "balusters",
    protocol: Protocol = "paper",
    max_length: MaxLength = 256,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Score extracted trees against reference trees.

    Example: balustrade evaluate dump.h5 --reference trees.mrg --baseline rbal
    """
    summary = balustrade.evaluate(
        dump,
        reference,
        heads=heads,
        baseline=baseline,
        layer_means=layer_means,
        max_length=max_length,
        encoding=encoding,
    ).summary()
    print(json.dumps(summary) if as_json else _describe(summary))


@app.command()
def select(
    dump: Dump,
    reference: Reference,
    direction: Annotated[Literal["add", "remove"], Option(help="Addition or ablation.")] = "add",
    first: Annotated[int, Option(min=1, help="Select on this many sentences.")] = 100,
    method: Method = "balusters",
    protocol: Protocol = "paper",
    max_length: MaxLength = 256,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Search greedily for the heads with the best precision.

    Example: balustrade select dump.h5 --reference trees.mrg --first 100
    """
    selection = balustrade.select(
        dump, reference, direction=direction, first=first, max_length=max_length, encoding=encoding
    )
    if as_json:
        print(json.dumps(selection.summary()))
        return
    heldout = selection.heldout
    print(f"heads        {','.join(selection.heads)}")
    print(f"selected on  {_describe(selection.selected_on.summary())}")
    print(f"held out     {_describe(heldout.summary()) if heldout else 'no sentences are left'}")


def _describe(scores: Mapping[str, float]) -> str:
    text = "precision {precision:.1%}  recall {recall:.1%}  F1 {f1:.1%}  sentences {sentences}"
    return (text + "  skipped {skipped}" * bool(scores["skipped"])).format_map(scores)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # trees are data, whatever the locale
    logging.basicConfig(format="warning: %(message)s", level=logging.WARNING)
    try:
        app()
    except BalustradeError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename2 or error.filename or 'output'}: {cause(error)}")
