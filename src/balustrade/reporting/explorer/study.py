"""The explorer that the workflow makes for each system."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from balustrade.fitting.parser import FittedParser
from balustrade.induction.parser import Parser
from balustrade.protocols.protocol import Protocol
from balustrade.reporting.explorer.command import extract_command, file_argument
from balustrade.reporting.explorer.page import render
from balustrade.reporting.explorer.parsers import ShownFitted, ShownMethod, ShownParser
from balustrade.reporting.explorer.sentences import ProtocolSentences
from balustrade.reporting.names import reader_title
from balustrade.results.rows import ChosenHeads, HeadsRow, Profile, ScoreRow, SelectionRow
from balustrade.results.study import Study
from balustrade.selection.heads import SearchSettings

# From `report/explorers/LANGUAGE/`.
REPORT = "../../index.html"


def study_explorer(
    study: Study,
    heads: HeadsRow,
    selection: SelectionRow | None,
    heldout: Sequence[ScoreRow],
    featured: Parser,
    search: SearchSettings | None,
    fitted: Mapping[Path, FittedParser],
    sentences: int,
) -> str:
    """Return a page with the paper's method, the `featured` one and the `fitted` parsers.

    The rows have what other jobs found, so that the page agrees with the tables. Without
    `search`, no heads are selected.
    """

    @cache
    def under(protocol: Protocol) -> ProtocolSentences:
        return ProtocolSentences.scored(study.scorer(protocol))

    def show(parser: Parser, profile: Profile, chosen: ChosenHeads | None) -> ShownMethod:
        read, own = under(parser.protocol), [f1 for _, f1 in profile.heads]
        shown = ShownMethod(read, parser.method, own=own, own_on=len(read.gold))
        if chosen is None:  # the run has no row of such a search
            return shown.with_selection(search) if search else shown
        return replace(shown, selected=chosen.heads, selected_on=chosen.selected_on)

    shown: list[ShownParser] = [
        show(Parser(), heads.profiles[0], selection.chosen if selection else None)
    ]
    if featured != Parser():
        searches = {(row.method, row.protocol): row.chosen for row in heldout}
        chosen = searches.get((featured.method.name, featured.protocol))
        shown.append(show(featured, heads.profiles[1], chosen))
    for path, parser in fitted.items():
        shown.append(ShownFitted(under(parser.protocol), parser, file_argument(path, "PARSER")))
    command = extract_command(
        file_argument(study.source.title, "DUMP"), file_argument(study.references.title, "TREES")
    )
    return render(shown, heads.heads, sentences, command, reader_title(study.system), REPORT)
