"""Tests the difference between two models, two parsers, or one of each."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import cast

from balustrade.api.arguments import Dumps, Trees, as_path, held, is_attention, open_attention
from balustrade.api.parsers import (
    GivenMethod,
    GivenProtocol,
    ParserOptions,
    given_trees,
    protocol_over_words,
    protocol_to_fit,
    trees_seen,
)
from balustrade.attention.heads import HeadNames
from balustrade.induction.protocols import PAPER, find_protocol
from balustrade.probes.fitter import check_on
from balustrade.probes.kinds import ATTENTION
from balustrade.probes.paired_probes import compare_probes
from balustrade.probes.parser import FEATURES
from balustrade.scoring.comparison import Comparison, SharedSentences, Side, compare_sides
from balustrade.scoring.scorer import Scorer
from balustrade.study.differences import comparison_row
from balustrade.support.errors import FITTING_SENTENCES, MAX_LENGTH, BalustradeError
from balustrade.support.files import STANDARD_STREAM, StrPath


def compare(
    a: Dumps | Trees,
    b: Dumps | Trees,
    reference: Trees,
    output: StrPath | None = None,
    *,
    probe: bool | None = None,
    on: str = ATTENTION,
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

    Two dumps are read by probes, fitted on several draws of `first` sentences, unless there is a
    `method`, a protocol that has no probes, or `probe` is False. Two models of one shape also get
    their change by layer. The probes may be `on` the `states` or the `embeddings` instead.
    `output` is a folder for a table and a figure.
    """
    check_on(on, heads=heads, method=method)
    if output is not None and (Path(output).is_file() or str(output) == STANDARD_STREAM):
        raise BalustradeError(f"{output}: is no folder; name one for the table and the figure")
    dumps = [is_attention(a), is_attention(b)]
    if probe is None:
        has_probes = protocol is None or find_protocol(protocol) in FEATURES
        probe = all(dumps) and method is None and has_probes
    if on != ATTENTION and not probe:
        raise BalustradeError(
            f"only probes read {on}: give two dumps, and the protocol standard or dependency"
        )
    if probe and (method or not all(dumps)):
        raise BalustradeError("`probe` compares two dumps, and takes no method")
    references, seen = held(reference, encoding), trees_seen(None, heads)
    options = ParserOptions(method=method, protocol=protocol, heads=heads)
    if probe:
        under = protocol_to_fit(protocol, references)
    elif all(dumps):
        under = find_protocol(protocol or PAPER)
    else:
        under = protocol_over_words(protocol) if any(dumps) else options.without_attention()
    with ExitStack() as stack:

        def scorer(given: Dumps | Trees) -> Scorer:
            source = stack.enter_context(open_attention(cast(Dumps, given)))
            if probe and on == ATTENTION and any(member.maxima_only for member in source.members):
                raise BalustradeError(
                    f"{source.title}: is hardened, and a probe needs whole matrices. Dump it again "
                    "in full, or give `--no-probe` for the paper's method."
                )
            return Scorer(source, references, under, max_length, threads)

        def side(given: Dumps | Trees) -> Side:
            if not is_attention(given):
                trees = given_trees(cast(Trees, given), encoding)
                return Side.of_trees(trees, references, under, max_length)
            own = scorer(given)
            return Side(own, replace(options, protocol=under).by_method(own.source))

        if probe:
            shared = SharedSentences.of(scorer(a), scorer(b), skip, seen)
            comparison = compare_probes(shared, first, heads, on)
        else:
            comparison = compare_sides(side(a), side(b), skip, seen)
    if output is not None:
        from balustrade.reporting.differences import write_changes  # loads matplotlib

        write_changes(
            output, comparison_row(comparison, references.name if as_path(reference) else "")
        )
    return comparison
