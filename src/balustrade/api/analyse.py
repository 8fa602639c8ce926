"""Extracts trees from attention, scores them, and selects heads."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from balustrade.api.arguments import Dumps, Trees, list_references, open_attention, open_references
from balustrade.api.parsers import (
    GivenMethod,
    GivenParser,
    GivenProtocol,
    ParserOptions,
    given_trees,
    trees_seen,
)
from balustrade.attention.heads import HeadNames
from balustrade.induction.parser import AnyParser, Baseline, Tree
from balustrade.probes.parser import FittedParser
from balustrade.scoring.comparison import ComparedSystem
from balustrade.scoring.given import WordsWithoutAttention
from balustrade.scoring.gold import Pairing
from balustrade.scoring.scorer import DataSplit, Scorer, skip_first
from balustrade.scoring.scores import Scores
from balustrade.scoring.selection import (
    DIRECTIONS,
    Repeats,
    SearchSettings,
    Selection,
    select_heads,
)
from balustrade.support.errors import BalustradeError, check_choice
from balustrade.support.limits import MAX_LENGTH, SELECTION_SENTENCES

log = logging.getLogger(__name__)


def extract(
    dump: Dumps,
    *,
    heads: HeadNames | None = None,
    method: GivenMethod | None = None,
    protocol: GivenProtocol | None = None,
    parser: GivenParser | None = None,
    other_weights: bool = False,
    reference: Trees | None = None,
    layer_means: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Iterator[Tree]:
    """Build a tree for each sentence of a dump, and yield them.

    The trees come from a `method` on the given `heads`, by default the paper's method on all heads,
    or from a fitted `parser`. With `layer_means`, each layer's mean attention counts as one more
    head, as in the script of the paper's authors. The tree of a sentence that the model skipped has
    no leaves.

    With a `reference`, the leaves are the ones that `evaluate` scores: its tags say what is
    punctuation, and CoNLL-U keeps its forms, ids and text. Its phrases and arcs are never read.
    """
    options = ParserOptions(
        method=method,
        protocol=protocol,
        heads=heads,
        layer_means=layer_means,
        parser=parser,
        other_weights=other_weights,
    )
    with open_attention(dump) as source:
        chosen = options.for_source(source)
        _warn(chosen.why_degenerate(source))
        if isinstance(chosen, FittedParser) and (seen := len(chosen.fitted_on.keys)):
            _warn(
                f"this probe saw {seen} trees of {chosen.fitted_on.reference}. To score it there, "
                "use `evaluate --parser`, which leaves them out."
            )
        trees = None
        if reference is not None:
            trees = Pairing(source, open_references(reference, encoding)).all_aligned()
        yield from chosen.parse(source, threads, trees)


def evaluate(
    dump: Dumps | None = None,
    reference: Trees | None = None,
    *,
    trees: Trees | None = None,
    heads: HeadNames | None = None,
    baseline: str | None = None,
    method: GivenMethod | None = None,
    protocol: GivenProtocol | None = None,
    parser: GivenParser | None = None,
    other_weights: bool = False,
    control: str | None = None,
    versus: bool = True,
    skip: int = 0,
    layer_means: bool = False,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Scores:
    """Score trees against a `reference`, which has one tree for each sentence.

    The trees are built from a dump, as by `extract`. Or give any parser's `trees`, or the name of a
    `baseline`. Those need no dump, and without one the default protocol is `standard`. With
    `versus`, the result includes a paired test against the strongest baseline.

    Failed parses, and sentences of more than `max_length` positions, are skipped and counted. The
    sentences that fitted the `parser`, or that chose a `Selection`'s heads, are left out. So are
    the first `skip` sentences.
    """
    if reference is None:
        raise BalustradeError("there is nothing to score against: give a `reference`")
    if trees is not None and (dump is not None or baseline is not None):
        raise BalustradeError("`trees` are scored as they are: leave out the dump and the baseline")
    options = ParserOptions(
        method=method,
        protocol=protocol,
        heads=heads,
        layer_means=layer_means,
        control=control,
        baseline=baseline,
        parser=parser,
        other_weights=other_weights,
    )
    if dump is None:
        protocol, references = options.without_attention(), list_references(reference, encoding)
        if trees is not None:
            side = ComparedSystem.of_trees(
                given_trees(trees, encoding), references, protocol, max_length
            )
            return _score(side.scorer, side.parser, (), skip, versus)
        if baseline is None:
            raise BalustradeError("there is nothing to score: give a dump, `trees` or a `baseline`")
        scorer = Scorer(
            WordsWithoutAttention(references, references.title), references, protocol, max_length
        )
        return _score(scorer, Baseline(baseline, protocol), (), skip, versus)
    with open_attention(dump) as source:
        chosen, references = options.for_source(source), open_references(reference, encoding)
        scorer = Scorer(source, references, chosen.protocol, max_length, threads)
        return _score(scorer, chosen, trees_seen(chosen, heads), skip, versus)


def _score(
    scorer: Scorer, parser: AnyParser, seen: Sequence[str], skip: int, versus: bool
) -> Scores:
    """Score all sentences but the first `skip`, and those whose trees the parser has `seen`."""
    gold, score = scorer.gold(), scorer.score_and_test if versus else scorer.score
    if seen:
        data_split = DataSplit(list(gold), gold.skipped, gold.heldout_part)
        scores = data_split.counted(score(data_split.unseen(seen, skip), [parser])[parser])
    else:  # as they are read, so that a treebank of any size fits in memory
        scores = score(skip_first(gold, skip), [parser])[parser]
        scores = replace(scores, skipped=gold.skipped, left_out=skip)
    _warn(scores.blind)
    return scores


def select(
    dump: Dumps,
    reference: Trees,
    *,
    direction: str = "add",
    first: int = SELECTION_SENTENCES,
    method: GivenMethod | None = None,
    protocol: GivenProtocol | None = None,
    objective: str | None = None,
    max_heads: int | None = None,
    repeats: int = 0,
    seed: int = 1,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Selection:
    """Search greedily for the heads that give the best trees.

    The `first` sentences that can be scored choose the heads, and the others are held out. By
    default the search maximises precision, but F1 under `standard` and UUAS under `dependency`.
    `repeats` runs that many more searches, on sentences that are drawn with `seed`.
    """
    check_choice("direction", direction, DIRECTIONS)
    settings, draws = SearchSettings(first, objective, max_heads), Repeats(repeats, seed)
    with open_attention(dump) as source:
        parser = ParserOptions(method=method, protocol=protocol).by_method(source)
        references = open_references(reference, encoding)
        scorer = Scorer(source, references, parser.protocol, max_length, threads)
        selection = select_heads(scorer, parser, direction, settings, draws)
    _warn(selection.selected_on.blind)
    return selection


def _warn(message: str | None) -> None:
    if message:
        log.warning("%s", message)
