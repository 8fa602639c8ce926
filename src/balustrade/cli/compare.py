"""The command that tests the difference between two systems."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import balustrade
from balustrade.cli.options import (
    Encoding,
    Heads,
    Json,
    MaxLength,
    Method,
    Reference,
    Skip,
    Threads,
    print_lines,
)
from balustrade.limits import FITTING_SENTENCES, MAX_LENGTH

if TYPE_CHECKING:
    from balustrade.scoring.comparison import Comparison
    from balustrade.statistics.estimates import Change

SIDE_HELP = "An attention dump, or a file of any parser's trees."
SHOWN_HEADS = 10


def compare(
    a: Annotated[Path, Argument(help=SIDE_HELP)],
    b: Annotated[Path, Argument(help=SIDE_HELP)],
    reference: Reference,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Write a table and a figure in this folder."),
    ] = None,
    probe: Annotated[
        bool, Option("--probe", help="Fit a probe on each dump, and compare those.")
    ] = False,
    first: Annotated[
        int, Option(min=1, help="Fit the probes on this many sentences.")
    ] = FITTING_SENTENCES,
    heads: Heads = None,
    method: Method = None,
    protocol: Annotated[
        str | None,
        Option(
            help="standard, paper (the default for two dumps without --probe), words or dependency."
        ),
    ] = None,
    skip: Skip = 0,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Test the difference A - B; for two models of one shape, also by layer and by head.

    Example: balustrade compare tuned.h5 base.h5 --reference trees.mrg --probe -o changes
    """
    comparison = balustrade.compare(
        a,
        b,
        reference,
        output,
        probe=probe,
        first=first,
        heads=heads,
        method=method,
        protocol=protocol,
        skip=skip,
        max_length=max_length,
        encoding=encoding,
        threads=threads,
    )
    print_lines([json.dumps(comparison.summary())] if as_json else _describe(comparison))
    if output is not None:
        print(f"wrote the table and the figure in {output}", file=sys.stderr)


def _describe(comparison: "Comparison") -> Iterator[str]:
    from balustrade.cli.describing import line  # loads numba
    from balustrade.protocols.metric import TITLES

    protocol = comparison.a.protocol
    main = TITLES[protocol.headline]
    sides = zip("AB", (comparison.a, comparison.b), comparison.titles, strict=True)
    for letter, scores, title in sides:
        score = line(f"{main} of {letter}", scores.estimate())
        yield f"{score}  ceiling {scores.ceiling:.1%}; {title}"
    yield f"{line('A - B', comparison.tested)}  p = {comparison.p_value:.3f}"
    counts = f"{comparison.sentences} scored by both, {comparison.skipped} skipped"
    yield f"{'sentences':16}{counts}; under the protocol {protocol.name}"
    yield f"{'signature of A':16}{comparison.a.signature}"
    yield f"{'signature of B':16}{comparison.b.signature}"
    if not comparison.by_layer:
        return

    def show(change: "Change") -> str:
        tested = f"{line(change.name, change.difference)}  p = {change.difference.p_value:.3f}"
        return f"{tested}  A {change.a:.1%}, B {change.b:.1%}"

    yield from ("", "A - B for each layer's own trees, corrected for the number of layers:")
    yield from map(show, comparison.by_layer)
    if not comparison.by_head:
        return
    changed = [each for each in comparison.by_head if each.significant]
    changed.sort(key=lambda each: -abs(each.difference.value))
    count = f"{len(changed)} of {len(comparison.by_head)} heads differ"
    yield from ("", f"{count}, corrected for their number" + ("; most:" if changed else ""))
    yield from map(show, changed[:SHOWN_HEADS])
