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
from balustrade.support.limits import REPORT_SENTENCES


def report(
    context: Context,
    model: Annotated[
        list[str], Option(help="A Hugging Face name or folder. Repeat it for more models.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    reference: Annotated[
        Path | None,
        Option(
            help="The reference trees: a file, a folder or a glob. By default, a small public "
            "treebank is downloaded."
        ),
    ] = None,
    sentences: Annotated[
        int,
        Option(
            min=1, help="How many trees to use. From your own treebank, they are drawn at random."
        ),
    ] = REPORT_SENTENCES,
    language: Annotated[
        str | None,
        Option(
            metavar="LANG",
            help="The language of the trees. There are default treebanks for en, de and fr.",
        ),
    ] = None,
    revision: Annotated[
        list[str] | None,
        Option(
            help="The model's branch, tag or commit on the Hugging Face hub. Repeat it for more."
        ),
    ] = None,
    series: Annotated[
        bool,
        Option(
            "--series",
            help="Take the models, or the revisions, as checkpoints of one training run, and draw "
            "a curve.",
        ),
    ] = False,
    tokeniser: Tokeniser = None,
    precision: Precision = "float32",
    as_written: AsWritten = False,
    cuts: Annotated[
        bool,
        Option(
            "--cuts",
            help="Also test whether the model uses the syntax, by blocking attention between "
            "related words.",
        ),
    ] = False,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Say how much syntax is in a model, and write a page with the evidence.

    It fits a probe, which is a small parser, to the model's attention. It compares the probe's
    score with those of simpler rivals, and prints a verdict.

    Example: balustrade report --model FacebookAI/roberta-base -o out/
    """
    done = balustrade.report(**arguments(context, model=model, revision=revision))
    print(json.dumps({"models": done.models}) if as_json else done)


def init(
    preset: Annotated[
        str, Option(help="The config to start from: demo, paper, pretrained, reproduce or small.")
    ] = "demo",
    slurm: Annotated[
        bool, Option("--slurm", help="Also write profiles/slurm, the settings for a cluster.")
    ] = False,
) -> None:
    """Write a config.yaml in the current folder, for you to edit.

    Example: balustrade init --preset paper --slurm
    """
    from balustrade.pipeline.launch import write_config

    print(f"wrote {' and '.join(map(str, write_config(preset, slurm)))}", file=sys.stderr)


def run() -> None:
    """Run the Snakemake workflow, from parallel text to the paper's tables.

    All options are passed on to Snakemake. By default it uses every core, and the current folder's
    config.yaml. With no config at all, it runs the demo.

    Example: balustrade run --cores 2 --configfile config/pretrained.yaml
    """
    from platformdirs import user_cache_path

    from balustrade.pipeline.launch import snakemake_command
    from balustrade.support.files import require_cache

    require_cache(user_cache_path("snakemake"), "the variable XDG_CACHE_HOME")
    # Typer's own list of the arguments would lack a `--`.
    os.execv(sys.executable, snakemake_command(sys.argv[sys.argv.index("run") + 1 :]))
