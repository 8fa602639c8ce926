"""The command that cuts attention along arcs, or masks heads, inside a model."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import balustrade
from balustrade.cli.options import Device, Encoding, Json, MaxLength, Threads, print_lines
from balustrade.support.errors import MAX_LENGTH
from balustrade.support.files import is_standard_output


def ablate(
    model: Annotated[str, Option(help="A Hugging Face name or folder, or a translator's folder.")],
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
    text: Annotated[Path | None, Option(help="A sentence a line; - for standard input.")] = None,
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
    prefix: Annotated[str, Option(help="What T5 or Marian reads before each sentence.")] = "",
    tokeniser: Annotated[
        str | None, Option(help="The name or folder of the tokeniser, if the model has none.")
    ] = None,
    revision: Annotated[str | None, Option(help="A branch, tag or commit on the hub.")] = None,
    precision: Annotated[str, Option(help="float32, bfloat16 or float16.")] = "float32",
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Test whether a model uses syntax: cut its attention along arcs, or mask its heads.

    Example: balustrade ablate --model gpt2 --arcs en_pud-ud-test.conllu --limit 300 -o cuts.png
    """
    ablation = balustrade.ablate(
        model,
        arcs=arcs,
        heads=heads,
        selection=selection,
        parser=parser,
        top=top,
        text=text,
        target=target,
        pairs=pairs,
        good=good,
        bad=bad,
        output=output,
        mask=mask,
        random_sets=random_sets,
        seed=seed,
        limit=limit,
        language=language,
        target_language=target_language,
        tokenised=tokenised,
        prefix=prefix,
        tokeniser=tokeniser,
        revision=revision,
        precision=precision,
        max_length=max_length,
        encoding=encoding,
        device=device,
        threads=threads,
    )
    if output is None or not is_standard_output(output):
        print_lines([json.dumps(ablation.summary()) if as_json else str(ablation)])
