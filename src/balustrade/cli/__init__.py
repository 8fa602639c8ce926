"""The command line. Results go to standard output; progress and warnings to standard error."""

import io
import logging
import os
import sys
from collections.abc import Callable
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import balustrade
from balustrade.cli import analysis, sources, workflow
from balustrade.support.errors import BalustradeError, cause
from balustrade.support.startup import rare_collections

# The commands, under the headings that `--help` shows.
TASKS: dict[str, list[Any]] = {
    "Study a model in one step": [workflow.report],
    "Run the paper's experiment": [workflow.init, workflow.run, sources.translate],
    "Prepare attention and trees": [sources.attend, sources.import_, sources.trees],
    "Build and score trees without training": [
        analysis.extract,
        analysis.evaluate,
        analysis.select,
        analysis.explore,
    ],
    "Probe a model": [analysis.fit, sources.parse, analysis.compare, sources.ablate],
}


def name_of(command: Callable[..., None]) -> str:
    return command.__name__.removesuffix("_")


def summary_of(command: Callable[..., None]) -> str:
    return (command.__doc__ or "").partition("\n")[0]


class _GroupedByTask(TyperGroup):
    """Typer's own groups need its Rich output, which would also draw boxes around errors."""

    def format_commands(self, ctx: object, formatter: Any) -> None:
        for task, commands in TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(f"{name_of(each):9}", summary_of(each)) for each in commands])


app = typer.Typer(
    cls=_GroupedByTask,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_FOR_SNAKEMAKE = {"allow_extra_args": True, "ignore_unknown_options": True}
for _command in chain.from_iterable(TASKS.values()):
    _settings = _FOR_SNAKEMAKE if _command is workflow.run else None
    app.command(name_of(_command), context_settings=_settings)(_command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"balustrade {balustrade.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Measure how much syntax a Transformer's attention holds.

    balustrade builds syntactic trees from a model's attention, and scores them against a treebank
    and against fair baselines. It reproduces the experiment of Mareček and Rosa (2019), and it
    probes Hugging Face models.

    Start with `report` to study a model, or with `run` for a small demo of the paper. Each command
    has its own `--help`, with an example.
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # trees are data, whatever the locale
    logging.basicConfig(format="warning: %(message)s", level=logging.WARNING)
    # The kernels have threads of their own, and idle BLAS threads would spin beside them.
    if sys.argv[1:2] not in (["run"], ["report"]):  # their jobs would inherit this
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        try:
            with rare_collections():
                app(prog_name="balustrade")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except BalustradeError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename2 or error.filename or 'output'}: {cause(error)}")
