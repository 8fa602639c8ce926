"""Makes the explorer of one model's attention."""

from collections.abc import Sequence
from dataclasses import replace

from balustrade.api.arguments import OneModel, Trees, as_path, open_attention, open_references
from balustrade.api.parsers import (
    GivenMethod,
    GivenParser,
    GivenProtocol,
    ParserOptions,
    trees_seen,
)
from balustrade.attention.heads import HeadNames, choose_heads
from balustrade.attention.source import ModelAttention
from balustrade.induction.parser import Parser
from balustrade.probes.parser import AttentionParser
from balustrade.probes.states import StateProbe
from balustrade.reporting.explorer.page import Explorer, extract_command, file_argument, render
from balustrade.reporting.explorer.parsers import ShownFitted, ShownMethod, ShownParser
from balustrade.reporting.explorer.sentences import ProtocolSentences
from balustrade.scoring.patterns import Patterns
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.selection import SearchSettings
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, refuse_to_overwrite, write_lines
from balustrade.support.limits import EXPLORER_SENTENCES, MAX_LENGTH, SELECTION_SENTENCES


def explore(
    dump: OneModel,
    output: StrPath | None = None,
    *,
    reference: Trees | None = None,
    heads: HeadNames | None = None,
    method: GivenMethod | None = None,
    protocol: GivenProtocol | None = None,
    parser: GivenParser | None = None,
    sentences: int = EXPLORER_SENTENCES,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Explorer:
    """Make an interactive page of a dump's first `sentences`, and write it to `output` if given.

    The page shows the trees of a `method` under a `protocol`, by default the paper's, or those of a
    fitted `parser`. It offers `heads` as the selected set. If you give a `reference` and no heads,
    head addition chooses that set.
    """
    if sentences < 1:
        raise BalustradeError(f"a page cannot show {sentences} sentences; give 1 or more")
    if output is not None:
        refuse_to_overwrite(output, as_path(dump), as_path(reference), as_path(parser))
    with open_attention(dump) as source:
        if not isinstance(source, ModelAttention):
            raise BalustradeError("the explorer shows one model at a time, and no pool")
        source.require_full_matrices()
        selected = None if heads is None else choose_heads(source.heads, heads)
        options = ParserOptions(method=method, protocol=protocol, heads=selected, parser=parser)
        chosen = options.for_source(source)
        if isinstance(chosen, StateProbe):
            raise BalustradeError(f"the explorer shows attention, and this probe reads {chosen.on}")
        if reference is None:
            read = ProtocolSentences.unscored(source, chosen.protocol, max_length)
        else:
            references = open_references(reference, encoding)
            scorer = Scorer(source, references, chosen.protocol, max_length, threads)
            read = ProtocolSentences.scored(scorer)
            read = _unseen(read, trees_seen(chosen, heads))
        shown: ShownParser
        if isinstance(chosen, AttentionParser):
            shown = ShownFitted(read, chosen, file_argument(as_path(parser), "PARSER"))
        else:
            assert isinstance(chosen, Parser)
            shown = ShownMethod(read, chosen.method, selected or ()).with_own_scores()
            if selected is None:
                shown = shown.with_selection(SearchSettings(SELECTION_SENTENCES))
        trees = None if reference is None else file_argument(as_path(reference), "TREES")
        command = extract_command(file_argument(as_path(dump), "DUMP"), trees, encoding)
        page = render([shown], Patterns.of_model(source).heads(), sentences, command)
    if output is not None:
        write_lines(output, [page])
    return Explorer(page)


def _unseen(read: ProtocolSentences, seen: Sequence[str]) -> ProtocolSentences:
    """Leave out the trees that fitted the parser or chose the heads, unless there are no others."""
    keys = set(seen)
    gold = {index: each for index, each in read.gold.items() if each.key not in keys} or read.gold
    return replace(read, gold=gold, leaves={index: each.leaves for index, each in gold.items()})
