"""The commands that read models, texts and treebanks."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import balustrade
from balustrade.cli.options import (
    REFERENCE_HELP,
    AsWritten,
    Device,
    Encoding,
    Format,
    Hardened,
    Language,
    MaxLength,
    Output,
    Threads,
    Tokeniser,
    print_lines,
)
from balustrade.corpus.sentences import read_sentences
from balustrade.support.errors import MAX_LENGTH
from balustrade.support.text import STANDARD_INPUT


def attend(
    model: Annotated[str, Option(help="A Hugging Face name or folder, or a translator's folder.")],
    output: Output,
    text: Annotated[Path | None, Option(help="A sentence a line; - for standard input.")] = None,
    reference: Annotated[Path | None, Option(help=REFERENCE_HELP)] = None,
    limit: Annotated[int | None, Option(min=1, help="Read only the first so many.")] = None,
    tokenise: Annotated[
        str | None, Option(metavar="LANG", help="Tokenise the text. By default, spaces part words.")
    ] = None,
    prefix: Annotated[
        str, Option(help="A task prefix or language tag for the model to read.")
    ] = "",
    language: Language = None,
    sink: Annotated[
        bool | None,
        Option(help="By default a causal model first reads a token that takes its idle attention."),
    ] = None,
    as_written: AsWritten = False,
    revision: Annotated[str | None, Option(help="A branch, tag or commit on the hub.")] = None,
    tokeniser: Tokeniser = None,
    precision: Annotated[str, Option(help="float32, bfloat16 or float16.")] = "float32",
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
    count = balustrade.attend(
        model,
        output,
        text=text,
        reference=reference,
        tokenise=tokenise,
        limit=limit,
        language=language,
        sink=sink,
        as_written=as_written,
        revision=revision,
        tokeniser=tokeniser,
        precision=precision,
        prefix=prefix,
        strip_punctuation=strip_punctuation,
        untrained=untrained,
        context_free=context_free,
        hardened=hardened,
        name=name,
        max_length=max_length,
        encoding=encoding,
        device=device,
        threads=threads,
    )
    print(f"wrote {count} sentences to {output}", file=sys.stderr)


def import_(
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
    count = balustrade.import_attention(
        archive,
        tokens,
        output,
        encoding=encoding,
        hardened=hardened,
        subwords=subwords,
        values=values,
    )
    print(f"wrote {count} sentences to {output}", file=sys.stderr)


def trees(
    treebank: Annotated[
        list[Path] | None, Argument(help="Files, folders or globs; by default, standard input.")
    ] = None,
    format_: Format = "brackets",
    encoding: Encoding = "utf-8",
) -> None:
    """Print a treebank as it was understood, one tree a line.

    Example: balustrade trees treebank.conllu --format jsonl
    """
    found = balustrade.read_trees(*treebank or [Path(STANDARD_INPUT)], encoding=encoding)
    print_lines(tree.to_json() if format_ == "jsonl" else tree.to_brackets() for tree in found)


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
    lines = read_sentences(STANDARD_INPUT, None, encoding)
    print_lines(
        balustrade.translate(model, lines, max_length=max_length, device=device, threads=threads)
    )
