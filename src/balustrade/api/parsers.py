"""Turns a user's arguments into a parser, or into the trees that a parser gave."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from balustrade.api.arguments import Trees, as_path, list_references
from balustrade.attention.heads import HeadNames, choose_heads
from balustrade.attention.source import AttentionSource
from balustrade.induction.methods import Method, SpanScores, method_under
from balustrade.induction.parser import AnyParser, Baseline, DependencyTree, Parser
from balustrade.induction.protocols import (
    DEPENDENCY,
    PAPER,
    STANDARD,
    Count,
    Protocol,
    find_protocol,
)
from balustrade.probes.fitter import Fit
from balustrade.probes.parser import FittedParser
from balustrade.probes.stored import read_parser
from balustrade.scoring.selection import ChosenHeads
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath
from balustrade.support.text import NotTextError, read_lines
from balustrade.treebanks.reference import References, read_json_lines

GivenMethod = str | Method | SpanScores
GivenProtocol = str | Protocol | Count
# A parser's file, or what `fit` returned.
GivenParser = StrPath | Fit


def given_trees(given: Trees, encoding: str) -> References:
    """Return a parser's trees. Those that `extract` or `parse` yielded keep their arcs."""
    if (path := as_path(given)) is not None:
        return replace(list_references(given, encoding), filled_lines=_filled_lines(path, encoding))
    one = not isinstance(given, Iterable) or hasattr(given, "label")  # an nltk.Tree is a list
    trees = [given] if one else given
    assert isinstance(trees, Iterable)
    return replace(list_references(map(_with_arcs, trees), encoding), title="`trees`")


def _filled_lines(path: StrPath, encoding: str) -> list[bool]:
    """Return whether each line of a plain file has text. A pipe, folder or archive gives []."""
    with suppress(NotTextError):
        if Path(path).is_file():
            return [bool(line.strip()) for line in read_lines(path, encoding)]
    return []


def _with_arcs(tree: object) -> object:
    if isinstance(tree, DependencyTree):
        return next(read_json_lines([tree.to_json()], "`trees`"))
    return tree


def fitted_parser(given: GivenParser, other_weights: bool = False) -> FittedParser:
    parser = given.parser if isinstance(given, Fit) else read_parser(given)
    return replace(parser, other_weights=True) if other_weights else parser


def protocol_over_words(given: GivenProtocol | None) -> Protocol:
    """Return the protocol for trees that come without a model's subwords."""
    protocol = STANDARD if given is None else find_protocol(given)
    if protocol.subwords:
        raise BalustradeError(
            f"the leaves of the protocol {protocol.name} are a model's subwords, which only a dump "
            "has. Use standard, words or dependency."
        )
    return protocol


def protocol_to_fit(given: GivenProtocol | None, references: References | None) -> Protocol:
    """Return the given protocol; by default `dependency` for arcs, and else `standard`."""
    if given is not None:
        return find_protocol(given)
    has_arcs = references and all(tree.arcs for tree in references.trees if tree.words)
    return DEPENDENCY if has_arcs else STANDARD


def trees_seen(parser: AnyParser | None, heads: HeadNames | None) -> tuple[str, ...]:
    """Return the hashes of the trees that fitted the parser, or that chose the heads."""
    if isinstance(parser, FittedParser):
        return parser.fitted_on.keys
    return heads.keys if isinstance(heads, ChosenHeads) else ()


@dataclass(frozen=True, kw_only=True)
class ParserOptions:
    """The options of `evaluate` that together choose a parser, and the checks that they agree."""

    method: GivenMethod | None = None
    protocol: GivenProtocol | None = None
    heads: HeadNames | None = None
    layer_means: bool = False
    control: str | None = None
    baseline: str | None = None
    parser: GivenParser | None = None
    other_weights: bool = False

    def __post_init__(self) -> None:
        if self.other_weights and self.parser is None:
            raise BalustradeError("`other_weights` is for a fitted `parser`, and none was given")

    def for_source(self, source: AttentionSource) -> AnyParser:
        """Return the parser, once it is known to suit the source."""
        if self.parser is not None:
            return self._fitted(fitted_parser(self.parser, self.other_weights), source)
        if self.baseline is None:
            return self.by_method(source)
        if self._chooses_attention():
            raise BalustradeError(
                "a baseline reads no attention: leave out heads, layer means and controls"
            )
        return Baseline(self.baseline, self._protocol(PAPER))

    def without_attention(self) -> Protocol:
        """Return the protocol for given trees or a baseline, once no option needs a dump."""
        if self._chooses_attention() or self.method or self.parser is not None:
            raise BalustradeError(
                "there is no dump, and so no attention: leave out the method, the parser, heads, "
                "layer means and controls"
            )
        return protocol_over_words(self.protocol)

    def by_method(self, source: AttentionSource) -> Parser:
        protocol = self._protocol(PAPER)
        chosen = None if self.heads is None else choose_heads(source.heads, self.heads)
        if chosen == tuple(source.heads):
            chosen = None
        method = method_under(protocol, self.method)
        parser = Parser(method, protocol, chosen, self.layer_means, self.control)
        parser.check(source)
        _refuse_degenerate(parser, source)
        return parser

    def _fitted(self, parser: FittedParser, source: AttentionSource) -> FittedParser:
        if self._chooses_attention() or self.method or self.baseline:
            raise BalustradeError(
                "a fitted parser has its own weights: leave out the method, the baseline, heads, "
                "layer means and controls"
            )
        if self._protocol(parser.protocol) != parser.protocol:
            raise BalustradeError(
                f"the parser was fitted under the protocol {parser.protocol.name}: "
                "leave the protocol out"
            )
        parser.check(source)
        _refuse_degenerate(parser, source)
        return parser

    def _chooses_attention(self) -> bool:
        return self.heads is not None or self.layer_means or self.control is not None

    def _protocol(self, default: Protocol) -> Protocol:
        return default if self.protocol is None else find_protocol(self.protocol)


def _refuse_degenerate(parser: AnyParser, source: AttentionSource) -> None:
    """Refuse a parser whose trees a causal model's mask alone would decide."""
    if (why := parser.why_degenerate(source)) and all(member.causal for member in source.members):
        raise BalustradeError(f"{source.title}: {why}")
