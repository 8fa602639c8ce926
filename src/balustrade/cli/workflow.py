"""The commands that set up and run the workflow."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Context, Option

import balustrade
from balustrade.cli.options import (
    AsWritten,
    Device,
    Encoding,
    Json,
    Precision,
    Threads,
    Tokeniser,
    arguments,
)
from balustrade.support.errors import REPORT_SENTENCES


def report(
    context: Context,
    model: Annotated[
        list[str], Option(help="A Hugging Face name or folder. Repeat it for more models.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    reference: Annotated[
        Path | None, Option(help="A file, folder or glob of trees. By default, the demo's.")
    ] = None,
    sentences: Annotated[
        int, Option(min=1, help="How many to read. From your own trees, a random sample.")
    ] = REPORT_SENTENCES,
    language: Annotated[
        str | None, Option(metavar="LANG", help="The trees' language. The demo has en, de and fr.")
    ] = None,
    revision: Annotated[
        list[str] | None, Option(help="A branch, tag or commit on the hub. It may be repeated.")
    ] = None,
    series: Annotated[
        bool, Option("--series", help="The models, or the revisions, are steps of one training.")
    ] = False,
    tokeniser: Tokeniser = None,
    precision: Precision = "float32",
    as_written: AsWritten = False,
    cuts: Annotated[
        bool, Option("--cuts", help="Also cut attention along arcs: does the model use them?")
    ] = False,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Say how much syntax is in a model's attention, and write a page with the evidence.

    Example: balustrade report --model FacebookAI/roberta-base -o out/
    """
    done = balustrade.report(**arguments(context, model=model, revision=revision))
    print(json.dumps({"models": done.models}) if as_json else done)


def init(
    preset: Annotated[str, Option(help="demo, paper, pretrained, reproduce or small.")] = "demo",
    slurm: Annotated[bool, Option("--slurm", help="Also write profiles/slurm to edit.")] = False,
) -> None:
    """Write a commented config.yaml in the current folder.

    Example: balustrade init --preset paper --slurm
    """
    from balustrade.launch.packaged import write_config

    print(f"wrote {' and '.join(map(str, write_config(preset, slurm)))}", file=sys.stderr)


def run() -> None:
    """Run the workflow in the current folder. All options go to Snakemake.

    By default it uses every core, and config.yaml if there is one.

    Example: balustrade run --cores 2 --configfile config/pretrained.yaml
    """
    from platformdirs import user_cache_path

    from balustrade.launch.packaged import snakemake_command
    from balustrade.support.files import require_cache

    require_cache(user_cache_path("snakemake"), "the variable XDG_CACHE_HOME")
    # Typer's own list of the arguments would lack a `--`.
    os.execv(sys.executable, snakemake_command(sys.argv[sys.argv.index("run") + 1 :]))
