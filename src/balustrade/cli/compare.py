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
from balustrade.support.errors import FITTING_SENTENCES, MAX_LENGTH

if TYPE_CHECKING:
    from balustrade.scoring.bootstrap import Change
    from balustrade.scoring.comparison import Comparison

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
        bool | None,
        Option(help="Two dumps are read by probes, unless a method or another protocol is named."),
    ] = None,
    first: Annotated[
        int, Option(min=1, help="Fit each probe on this many sentences, or on a third of all.")
    ] = FITTING_SENTENCES,
    heads: Heads = None,
    method: Method = None,
    protocol: Annotated[
        str | None,
        Option(
            help="standard, dependency, paper or words. Probes take arcs if the reference has them."
        ),
    ] = None,
    skip: Skip = 0,
    max_length: MaxLength = MAX_LENGTH,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Test the difference A - B; for two models of one shape, also by layer.

    Example: balustrade compare tuned.h5 base.h5 --reference trees.mrg -o changes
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
    from balustrade.cli.options import line  # loads numba
    from balustrade.induction.protocols import TITLES

    protocol = comparison.a.protocol
    main = TITLES[protocol.headline]
    if comparison.caution:
        yield from (comparison.caution, "")
    sides = list(zip("AB", (comparison.a, comparison.b), comparison.names, strict=True))
    for letter, scores, name in sides:
        yield f"{line(f'{main} of {letter}', scores.estimate())}  {name}"
    yield f"{line('A - B', comparison.tested)}  p = {comparison.p_value:.3f}"
    tests = [scores.test for _, scores, _ in sides if scores.test]
    strongest = dict.fromkeys(f"{test.baseline_score:6.1%}  {test.baseline}" for test in tests)
    ceilings = dict.fromkeys(f"{scores.ceiling:6.1%}" for _, scores, _ in sides)
    yield f"{'best baseline':16}{'; '.join(strongest)}"
    yield f"{'ceiling':16}{'; '.join(ceilings)}"
    counts = f"{comparison.sentences} scored by both, {comparison.skipped} skipped"
    yield f"{'sentences':16}{counts}; under the protocol {protocol.name}"
    if draws := comparison.draws:
        each = ", ".join(f"{difference:+.1%}" for difference in draws)
        fitted = f"fitted on {len(draws)} disjoint draws of {comparison.fitted_on} trees"
        yield f"{'probes':16}{fitted}, which gave {each}"
    for letter, scores, _ in sides:
        yield f"{f'signature of {letter}':16}{scores.signature}"
    if not comparison.by_layer:
        return

    def show(change: "Change") -> str:
        tested = f"{line(change.name, change.difference)}  p = {change.difference.p_value:.3f}"
        return f"{tested}  A {change.a:.1%}, B {change.b:.1%}"

    yield from ("", "A - B for each layer alone, corrected for the number of layers:")
    yield from map(show, comparison.by_layer)
    if not comparison.by_head:
        return
    changed = [each for each in comparison.by_head if each.significant]
    changed.sort(key=lambda each: -abs(each.difference.value))
    count = f"{len(changed)} of {len(comparison.by_head)} heads differ"
    yield from ("", f"{count}, corrected for their number" + ("; most:" if changed else ""))
    yield from map(show, changed[:SHOWN_HEADS])
