"""Fits a probe to one model, and compares two models by their probes or by their trees."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import cast

from balustrade.api.arguments import (
    Dumps,
    Trees,
    as_path,
    is_attention,
    list_references,
    open_attention,
)
from balustrade.api.parsers import (
    GivenMethod,
    GivenProtocol,
    ParserOptions,
    given_trees,
    protocol_over_words,
    protocol_to_fit,
    trees_seen,
)
from balustrade.attention.heads import HeadNames, choose_heads
from balustrade.induction.protocols import PAPER, find_protocol
from balustrade.probes.fitter import Fit, Fitter, check_on, fit_and_score, fitter_of
from balustrade.probes.kinds import ATTENTION
from balustrade.probes.paired_probes import compare_probes
from balustrade.probes.parser import CAUSAL_NEEDS_TREES, FEATURES
from balustrade.scoring.comparison import (
    ComparedSystem,
    Comparison,
    SharedSentences,
    compare_systems,
)
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.selection import Repeats
from balustrade.study.differences import comparison_row
from balustrade.support.errors import BalustradeError
from balustrade.support.files import STANDARD_STREAM, StrPath, refuse_to_overwrite
from balustrade.support.limits import FITTING_SENTENCES, MAX_LENGTH


def fit(
    dump: Dumps,
    reference: Trees | None = None,
    output: StrPath | None = None,
    *,
    on: str = ATTENTION,
    first: int = FITTING_SENTENCES,
    protocol: GivenProtocol | None = None,
    heads: HeadNames | None = None,
    control: str | None = None,
    repeats: int = 0,
    seed: int = 1,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Fit:
    """Fit a parser to a dump, and write it to `output` if that is given.

    With a `reference`, the parser is a probe. It is fitted on the `first` trees, and scored on the
    others. If the treebank has the parts `train` and `test`, those are used instead. It predicts
    arcs if the reference has them, and phrases otherwise. Without a reference, the parser is
    unsupervised.

    `on` is "attention", "states" or "embeddings". A probe on the states chooses its layer on the
    sentences that it is fitted on. A probe on attention can be limited to some `heads`, or read a
    `control` in place of the attention. `repeats` fits that many more probes, on sentences that are
    drawn with `seed`.
    """
    check_on(on, heads=heads, control=control)
    if on != ATTENTION and reference is None:
        raise BalustradeError(f"a parser on {on} is fitted to trees, so it needs a reference")
    draws = Repeats(repeats, seed)
    if first < 1:
        raise BalustradeError(f"a parser cannot be fitted on {first} sentences; give 1 or more")
    if repeats and reference is None:
        raise BalustradeError("`repeats` gives the spread of a score, so it needs a reference")
    with open_attention(dump) as source:
        if output is not None:
            dumps = dump if isinstance(dump, list | tuple) else [dump]
            refuse_to_overwrite(output, as_path(reference), *map(as_path, dumps))
        references = None if reference is None else list_references(reference, encoding)
        protocol = protocol_to_fit(protocol, references)
        chosen = None if heads is None else choose_heads(source.heads, heads)
        if references is None:
            fitter = Fitter(source, protocol, threads, control)
            if all(member.causal for member in source.members):
                raise BalustradeError(f"{source.title}: {CAUSAL_NEEDS_TREES} Give a reference.")
            result = Fit(fitter.without_trees(first, max_length, chosen), None)
        else:
            scorer = Scorer(source, references, protocol, max_length, threads)
            result = fit_and_score(scorer, fitter_of(scorer, on, control), first, chosen, draws)
    if output is not None:
        result.save(output)
    return result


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
    """Test the difference between the scores of `a` and `b`, on the sentences that both have.

    Each side is a dump, or any parser's trees. Two dumps are read by probes, which are fitted on
    several draws of `first` sentences; `on` says what the probes read. No probes are fitted if
    `probe` is False, or if you give a `method` or a protocol that has no probes.

    Two models of the same shape are also compared layer by layer. `output` is a folder for a table
    and a figure.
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
    references, seen = list_references(reference, encoding), trees_seen(None, heads)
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

        def side(given: Dumps | Trees) -> ComparedSystem:
            if not is_attention(given):
                trees = given_trees(cast(Trees, given), encoding)
                return ComparedSystem.of_trees(trees, references, under, max_length)
            own = scorer(given)
            return ComparedSystem(own, replace(options, protocol=under).by_method(own.source))

        if probe:
            shared = SharedSentences.of(scorer(a), scorer(b), skip, seen)
            comparison = compare_probes(shared, first, heads, on)
        else:
            comparison = compare_systems(side(a), side(b), skip, seen)
    if output is not None:
        from balustrade.reporting.differences import write_changes  # loads matplotlib

        write_changes(
            output, comparison_row(comparison, references.name if as_path(reference) else "")
        )
    return comparison
