"""The parsers that the explorer offers: a method on any of several sets of heads, or a fitted one.

The page runs the paper's method itself. For any other, the trees and scores are stored in it.
"""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from balustrade.attention.heads import Head
from balustrade.induction.chart_kernels import Integers
from balustrade.induction.methods import BALUSTERS, Method
from balustrade.induction.parser import AnyParser, Parser, baselines
from balustrade.induction.protocols import PAPER, TITLES, ratio
from balustrade.probes.parser import AttentionParser
from balustrade.reporting.explorer.sentences import ProtocolSentences, pack
from balustrade.reporting.names import method_title, protocol_title, under
from balustrade.scoring.bootstrap import Estimate
from balustrade.scoring.selection import SearchSettings, find_heads, single_head_scores
from balustrade.support.limits import SELECTION_SENTENCES

METHOD_DESCRIPTIONS = {
    "balusters": "Phrases come from balusters, as in the paper.",
    "distance": "Phrases split where neighbours attend least alike.",
    "chart": "Phrases are spans whose members attend alike.",
    "vote": "Each head votes for the phrases of its own tree.",
    "cohesion": "Phrases are spans that keep their attention inside.",
    "spanning": "Arcs join the words that attend most to each other.",
}


@dataclass(frozen=True)
class ShownMethod:
    sentences: ProtocolSentences
    method: Method
    selected: Sequence[Head] = ()
    selected_on: int | None = None
    """How many of the first sentences chose the selected heads, if that is known."""
    own: Sequence[Estimate] = ()
    """The score that each head has by itself."""
    own_on: int = 0
    """How many of the first sentences gave each head's own score."""

    def with_selection(self, settings: SearchSettings) -> Self:
        """Return a copy with the heads that head addition finds, if there is a reference."""
        if (scorer := self.sentences.scorer) is None:
            return self
        first = [*self.sentences.gold.values()][: settings.sentences]
        parser, _ = find_heads(scorer, first, self.parser, "add", settings)
        return replace(self, selected=parser.heads or (), selected_on=len(first))

    def with_own_scores(self) -> Self:
        """Return a copy with each head's own score, if there is a reference."""
        if (scorer := self.sentences.scorer) is None:
            return self
        gold = [*self.sentences.gold.values()]
        # Balusters are few. Other methods score every span, so all sentences would fill the memory.
        scored = gold if self.method == BALUSTERS else gold[:SELECTION_SENTENCES]
        return replace(
            self, own=single_head_scores(scorer, scored, self.method), own_on=len(scored)
        )

    @property
    def parser(self) -> Parser:
        return Parser(self.method, self.sentences.protocol)

    @property
    def runs_in_page(self) -> bool:
        return self.method == BALUSTERS and self.sentences.protocol.count is None

    def describe(self, shown: Sequence[int]) -> dict[str, object]:
        """Return the data that the page's scripts need of this parser."""
        source, protocol, name = self.sentences.source, self.sentences.protocol, self.method.name
        about = [
            METHOD_DESCRIPTIONS.get(name),
            protocol.description,
            self.parser.why_degenerate(source),
        ]
        arguments = [] if self.method == BALUSTERS or protocol.arcs else ["--method", name]
        arguments += [] if protocol == PAPER else ["--protocol", protocol.name]
        return {
            "id": f"{name}.{protocol.name}",
            "title": under(name, protocol),
            "about": " ".join(filter(None, about)),
            "arguments": shlex.join(arguments),
            "fitted": False,
            "selected": [source.heads.index(head) for head in self.selected],
            "note": self._note(shown),
            "own": self._describe_own() if self.own else None,
            "stored": None if self.runs_in_page else self._store_trees(shown),
        }

    def _describe_own(self) -> dict[str, object]:
        measure = "UUAS" if self.sentences.protocol.arcs else "F1"
        return {
            "title": f"own {measure}",
            "about": f"Each head's {measure} by itself, on {self.own_on} sentences.",
            "values": [round(each.value, 4) for each in self.own],
        }

    def _note(self, shown: Sequence[int]) -> str:
        """Say whether the selected heads' scores are held out."""
        if self.selected_on is None:
            return "Not held out, if these sentences helped to choose these heads."
        used = [*self.sentences.gold][: self.selected_on]
        parser = replace(self.parser, heads=tuple(self.selected))
        return _held_out_note(self.sentences, parser, shown, used, "helped to choose these heads")

    def _store_trees(self, shown: Sequence[int]) -> dict[str, object]:
        """Store the trees of all heads, of the selected ones, of each layer and of each head."""
        source = self.sentences.source
        every, size = tuple(range(len(source.heads))), source.per_layer
        layers = [every[start : start + size] for start in every[::size]]
        offered = [every, tuple(source.indices(self.selected)), *layers, *((h,) for h in every)]
        sets = [heads for heads in dict.fromkeys(offered) if heads]
        trees = []
        for index in shown:
            evidence = self.parser.evidence(self.sentences.attention(index))
            trees.append([evidence.tree(heads) for heads in sets])
        return _pack_trees(self.sentences, shown, sets, trees)


@dataclass(frozen=True)
class ShownFitted:
    sentences: ProtocolSentences
    parser: AttentionParser
    file: str
    """The parser's file, as the copied command names it."""
    runs_in_page = False

    @property
    def fitted_on(self) -> list[int]:
        """The indices of the sentences whose reference trees the parser has seen."""
        keys = set(self.parser.fitted_on.keys if self.parser.is_probe else ())
        return [index for index, gold in self.sentences.gold.items() if gold.key in keys]

    def describe(self, shown: Sequence[int]) -> dict[str, object]:
        """Return the data that the page's scripts need of this parser."""
        parser, protocol, on = self.parser, self.parser.protocol, self.parser.fitted_on
        if parser.is_probe:
            title, about = "a probe", f"A probe: its weights were fitted to {on.sentences} trees."
            used = self.fitted_on
            note = _held_out_note(self.sentences, parser, shown, used, "helped to fit the probe")
        else:
            title, about = "the no-trees parser", "Its weights were fitted to the attention alone."
            note = "Held out: no reference tree helped to fit this parser."
        weights = parser.head_weights()
        trees = [[parser.tree(self.sentences.attention(index))] for index in shown]
        return {
            "id": f"{parser.kind.replace(' ', '-')}.{protocol.name}",
            "title": f"{title} under {protocol_title(protocol)}",
            "about": f"{about} {protocol.description}",
            "arguments": shlex.join(["--parser", self.file]),
            "fitted": True,
            "selected": [],
            "note": note,
            "own": {
                "title": "weight",
                "about": "Each head's weight, as a share of the largest.",
                "values": ratio(weights, weights.max()).round(4).tolist(),
            },
            "stored": _pack_trees(self.sentences, shown, [[*range(len(weights))]], trees),
        }


ShownParser = ShownMethod | ShownFitted


def _pack_trees(
    sentences: ProtocolSentences,
    shown: Sequence[int],
    sets: Sequence[Sequence[int]],
    trees: Sequence[Sequence[Integers]],
) -> dict[str, object]:
    """Pack the trees, given as sentences x sets of heads, and their scores in thousandths."""
    by_set = zip(*trees, strict=True)
    scores = [sentences.scores(shown, each) for each in by_set] if sentences.gold else []
    return {
        "sets": sets,
        "trees": [pack(each, "<i2") for each in trees],
        "scores": pack(np.rint(1000 * np.array(scores)), "<u2"),
    }


def _held_out_note(
    sentences: ProtocolSentences,
    parser: AnyParser,
    shown: Sequence[int],
    used: Sequence[int],
    how: str,
) -> str:
    """Say how many of the page's sentences were `used`, and score the parser on all others."""
    overlap = len({*shown} & {*used})
    if not overlap:
        return f"Held out: none of these sentences {how}."
    note = f"Not held out: {overlap} of these {len(shown)} sentences {how}."
    rest = [sentences.gold[index] for index in sorted({*sentences.gold} - {*used})]
    if not rest or sentences.scorer is None:
        return note
    rivals = baselines(sentences.protocol)
    scores = sentences.scorer.score(rest, [parser, *rivals])
    best = max(rivals, key=lambda rival: scores[rival].value())
    return (
        f"{note} On {len(rest)} held-out ones: {TITLES[sentences.protocol.headline]} "
        f"{scores[parser].value():.1%}, and {scores[best].value():.1%} "
        f"for the baseline ({method_title(best.name)})."
    )
