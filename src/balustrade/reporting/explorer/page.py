"""Writes the explorer: a page with a model's first sentences, their attention and their trees."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from html import escape
from pathlib import Path

from balustrade.attention.heads import Head
from balustrade.attention.source import ModelAttention
from balustrade.induction.parser import Parser
from balustrade.induction.protocols import Protocol
from balustrade.probes.parser import AttentionParser, FittedParser
from balustrade.reporting.explorer.parsers import ShownFitted, ShownMethod, ShownParser
from balustrade.reporting.explorer.sentences import GREYS, ProtocolSentences
from balustrade.reporting.names import reader_title
from balustrade.scoring.patterns import CLASSES, HeadPatterns
from balustrade.scoring.selection import SearchSettings
from balustrade.study.measuring import Study
from balustrade.study.rows import ChosenHeads, HeadsRow, Profile, ScoreRow, SelectionRow
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath

SCRIPTS = (
    *("method.js", "data.js", "view.js"),
    *("pictures.js", "heatmap.js", "trees.js"),
    *("messages.js", "pointing.js", "heads.js", "page.js"),
)


@dataclass(frozen=True)
class Explorer:
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        """Show the page in a notebook. In a frame, its styles and scripts stay apart."""
        frame = 'style="width: 100%; height: 900px; border: 0" allow="clipboard-write"'
        return f'<iframe srcdoc="{escape(self.html)}" {frame}></iframe>'


def render(
    parsers: Sequence[ShownParser],
    patterns: Sequence[HeadPatterns],
    sentences: int,
    command: str,
    title: str | None = None,
    report: str | None = None,
) -> str:
    """Return the page for the first `sentences` that all the parsers give a tree.

    Sentences that a probe was fitted on are shown only where there are too few others.
    `command` is from `extract_command`. The `title` is by default the model's name. `report` is the
    address of a report to link to.
    """
    source = parsers[0].sentences.source
    by_protocol = {each.sentences.protocol: each.sentences for each in parsers}
    parsed = set.intersection(*({*each.leaves} for each in by_protocol.values()))
    seen = {index for each in parsers if isinstance(each, ShownFitted) for index in each.fitted_on}
    shown = sorted([*sorted(parsed - seen), *sorted(parsed & seen)][:sentences])
    if not shown:
        raise BalustradeError(f"{source.title}: no sentence has words and is short enough to show")
    exact = {each.sentences.protocol for each in parsers if each.runs_in_page}
    title = title or _name(source)
    data = {
        "title": title,
        "model": _describe_model(source, title),
        "report": report,
        "command": command,
        "heads": [_describe_head(*each) for each in zip(source.heads, patterns, strict=True)],
        "classes": CLASSES,
        "greys": GREYS,
        "sentences": [{"number": i + 1, "text": " ".join(source.sentence(i).words)} for i in shown],
        "protocols": [
            each.describe(shown, each.protocol in exact) for each in by_protocol.values()
        ],
        "parsers": [
            {**each.describe(shown), "protocol": [*by_protocol].index(each.sentences.protocol)}
            for each in parsers
        ],
    }
    parts = {
        "style": _source("page.css"),
        "script": "\n".join(map(_source, SCRIPTS)),
        # Without a `<`, no word can end the element that holds the data.
        "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    }
    return re.sub(r"/\* (\w+) \*/", lambda match: parts[match[1]], _source("page.html"))


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8").removesuffix("\n")


def _name(source: ModelAttention) -> str:
    """A twin says that it is one, so that its saved pictures do not pass for the model's."""
    identity = source.identity
    name = identity.name or source.short_title
    name += "" if identity.untrained is None else ", untrained"
    return name + (", context-free" if identity.context_free else "")


def _describe_model(source: ModelAttention, title: str) -> str:
    identity, facts = source.identity, []
    if identity.name not in title:
        facts.append(identity.name)
    if identity.revision:
        # A commit's hash is known by its first digits.
        facts.append("revision " + re.sub(r"^([0-9a-f]{7})[0-9a-f]{33}$", r"\1", identity.revision))
    return ", ".join([*facts, f"{source.layers} × {source.per_layer} heads"])


def _describe_head(head: Head, patterns: HeadPatterns) -> dict[str, object]:
    measures = {name: round(value, 4) for name, value in patterns.measures.items()}
    return {"head": str(head), "layer": head.layer, "class": patterns.kind, **measures}


def extract_command(dump: str, reference: str | None, encoding: str = "utf-8") -> str:
    """Return the command's start. The page adds the parser's arguments, and the heads."""
    words = ["balustrade", "extract", dump]
    words += [] if reference is None else ["--reference", reference]
    words += [] if encoding == "utf-8" else ["--encoding", encoding]
    return shlex.join(words)


def file_argument(path: StrPath | None, blank: str) -> str:
    """Return a path that holds in any folder. What came from no file leaves a `blank` to fill."""
    return blank if path is None or str(path) == "-" else str(Path(path).absolute())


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
        if isinstance(parser, AttentionParser):
            shown.append(ShownFitted(under(parser.protocol), parser, file_argument(path, "PARSER")))
    command = extract_command(
        file_argument(study.source.title, "DUMP"), file_argument(study.references.title, "TREES")
    )
    return render(shown, heads.heads, sentences, command, reader_title(study.system), REPORT)
