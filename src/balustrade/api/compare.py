"""Tests the difference between two models, two parsers, or one of each."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import cast

from balustrade.api.arguments import Dumps, Trees, open_attention
from balustrade.api.given import given_trees, held, is_attention
from balustrade.api.parsers import GivenMethod, GivenProtocol, ParserOptions, protocol_over_words
from balustrade.attention.heads import HeadNames
from balustrade.errors import BalustradeError
from balustrade.files import STANDARD_STREAM, StrPath
from balustrade.fitting.kinds import PROBE
from balustrade.fitting.paired_probes import compare_probes
from balustrade.induction.methods import method_under
from balustrade.limits import FITTING_SENTENCES, MAX_LENGTH
from balustrade.protocols.protocol import PAPER, STANDARD, Protocol, find_protocol
from balustrade.results.differences import comparison_row
from balustrade.scoring.comparison import Comparison, compare_sides
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.sides import Side


def compare(
    a: Dumps | Trees,
    b: Dumps | Trees,
    reference: Trees,
    output: StrPath | None = None,
    *,
    probe: bool = False,
    first: int = FITTING_SENTENCES,
    heads: HeadNames | None = None,
    method: GivenMethod | None = None,
    protocol: GivenProtocol | None = None,
    skip: int = 0,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Comparison:
    """Test A - B on the sentences that both can score. Each is attention, or any parser's trees.

    With `probe`, each dump is read by a probe that is fitted on the `first` sentences. Without it,
    the protocol of two dumps is by default `paper`. Otherwise it is `standard`. Two models of one
    shape also get their change by layer. `output` is a folder for a table and a figure.
    """
    if output is not None and (Path(output).is_file() or str(output) == STANDARD_STREAM):
        raise BalustradeError(f"{output}: is no folder; name one for the table and the figure")
    dumps = [is_attention(a), is_attention(b)]
    references = held(reference, encoding)
    with ExitStack() as stack:

        def scorer(given: Dumps | Trees, under: Protocol) -> Scorer:
            source = stack.enter_context(open_attention(cast(Dumps, given)))
            return Scorer(source, references, under, max_length, threads)

        def side(given: Dumps | Trees, under: Protocol) -> Side:
            if not is_attention(given):
                trees = given_trees(cast(Trees, given), encoding)
                return Side.of_trees(trees, references, under, max_length)
            own = scorer(given, under)
            return Side(own, replace(options, protocol=under).by_method(own.source))

        options = ParserOptions(method=method, protocol=protocol, heads=heads)
        if probe:
            if method or not all(dumps):
                raise BalustradeError("`probe` compares two dumps, and takes no method")
            under = find_protocol(protocol or STANDARD)
            comparison = compare_probes(scorer(a, under), scorer(b, under), first, skip, heads)
        else:
            if all(dumps):
                under = find_protocol(protocol or PAPER)
            else:
                under = protocol_over_words(protocol) if any(dumps) else options.without_attention()
            comparison = compare_sides(side(a, under), side(b, under), skip)
    if output is not None:
        from balustrade.reporting.difference_files import write_changes  # loads matplotlib

        name = method_under(comparison.a.protocol, method).name if any(dumps) else ""
        write_changes(output, comparison_row(comparison, PROBE if probe else name))
    return comparison
