"""The command line. Results go to standard output; progress and warnings to standard error."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

import balustrade
from balustrade.cli import analysis, sources, workflow
from balustrade.support.errors import BalustradeError, cause
from balustrade.support.garbage_collector import rare_collections

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(workflow.report)
app.command()(workflow.init)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    workflow.run
)
app.command()(sources.attend)
app.command("import")(sources.import_)
app.command()(sources.trees)
app.command()(analysis.extract)
app.command()(analysis.evaluate)
app.command()(analysis.select)
app.command()(analysis.compare)
app.command()(analysis.fit)
app.command()(sources.parse)
app.command()(sources.ablate)
app.command()(analysis.explore)
app.command()(sources.translate)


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
    """Constituency trees from a Transformer encoder's attention (Mareček and Rosa, 2019)."""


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
