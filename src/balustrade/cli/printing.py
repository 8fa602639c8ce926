"""How the commands print scores, selections and comparisons.

This imports numba, so a command imports it only when it runs, and `--help` stays quick.
"""

import math
from collections.abc import Iterable, Iterator, Mapping

from balustrade.cli.options import print_lines
from balustrade.induction.parser import DependencyTree, Tree
from balustrade.induction.protocols import TITLES
from balustrade.scoring.bootstrap import Change, Estimate
from balustrade.scoring.comparison import Comparison
from balustrade.scoring.scores import Scores
from balustrade.scoring.selection import Selection
from balustrade.support.errors import BalustradeError

_BEST_HEADS = 5
_CHANGED_HEADS = 10


def print_trees(trees: Iterable[Tree], format_: str | None) -> None:
    def text(number: int, tree: Tree) -> str:
        if format_ == "conllu" or (format_ is None and isinstance(tree, DependencyTree)):
            return tree.to_conllu(number)
        return tree.to_json() if format_ == "jsonl" else tree.to_brackets()

    print_lines(text(number, tree) for number, tree in enumerate(trees, 1))


def describe_scores(scores: Scores, details: bool = False) -> Iterator[str]:
    main, arcs = TITLES[scores.protocol.headline], scores.protocol.arcs
    for name, title in _measures(scores, details).items():
        yield _line(title, scores.estimate(name))
    best = "trees with one root" if arcs else "binary trees"
    yield f"{'ceiling':16}{scores.ceiling:6.1%}  the {main} of the best {best}"
    if test := scores.test:
        strongest = f"{test.baseline}, the strongest, has {test.baseline_score:.1%}"
        lead = _line(f"{main} - baseline", test.difference)
        yield f"{lead}  p = {test.difference.p_value:.3f}; {strongest}"
    if details:
        for part in scores.by_label():
            count = f"{part.count} {'arcs' if arcs else 'spans'}"
            yield f"{_line(f'recall {part.name}', part.score)}  {count}"
        for part in scores.by_length():
            yield f"{_line(f'{main} {part.name} words', part.score)}  {part.count} sentences"
    left_out = f", {scores.left_out} kept apart for fitting" if scores.left_out else ""
    yield f"{'sentences':16}{scores.sentences} scored, {scores.skipped} skipped{left_out}"
    if not math.isnan(scores.split_words):
        yield f"{'words split':16}{scores.split_words:6.1%}"
    if scores.pooled:
        yield f"{'pooled':16}{', '.join(scores.pooled)}: one tree from all their heads"
    yield f"{'signature':16}{scores.signature}"


def _measures(scores: Scores, details: bool) -> dict[str, str]:
    if scores.protocol.arcs:
        return {"uas": "UAS"} | ({"las": "LAS"} if scores.labelled else {}) | {"uuas": "UUAS"}
    titles = {"precision": "precision", "recall": "recall", "f1": "F1"}
    if scores.corpus_f1 != scores.f1:
        titles["corpus_f1"] = "corpus F1"
    if details:
        titles |= {"right_branching": "right-branching", "reference_right_branching": "  reference"}
    return titles


def describe_selection(selection: Selection) -> Iterator[str]:
    yield from (f"heads: {','.join(selection.heads)}", "", "on the sentences that chose them:")
    yield from describe_scores(selection.selected_on)
    yield from ("", "held out:")
    yield from (
        describe_scores(selection.heldout) if selection.heldout else ["nothing; lower --first"]
    )
    if by_head := selection.uuas_by_head:
        best = sorted(by_head, key=lambda head: -by_head[head])[:_BEST_HEADS]
        yield from ("", "the best heads' own trees, held out (UUAS):")
        yield ", ".join(f"{head} {by_head[head]:.1%}" for head in best)
        yield from ("", "each relation's best head, held out:")
    for each in selection.relations:
        offset = f"offset {each.offset:+d} has {each.offset_accuracy.value:.1%}"
        chosen = f"{each.head}, {each.direction}; {offset}; {each.arcs} arcs"
        yield f"{_line(each.name, each.accuracy)}  {chosen}"
    if selection.stability:
        yield from ("", str(selection.stability))


def describe_comparison(comparison: Comparison) -> Iterator[str]:
    protocol = comparison.a.protocol
    main = TITLES[protocol.headline]
    if comparison.caution:
        yield from (comparison.caution, "")
    sides = list(zip("AB", (comparison.a, comparison.b), comparison.names, strict=True))
    for letter, scores, name in sides:
        yield f"{_line(f'{main} of {letter}', scores.estimate())}  {name}"
    yield f"{_line('A - B', comparison.tested)}  p = {comparison.p_value:.3f}"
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

    def show(change: Change) -> str:
        tested = f"{_line(change.name, change.difference)}  p = {change.difference.p_value:.3f}"
        return f"{tested}  A {change.a:.1%}, B {change.b:.1%}"

    yield from ("", "A - B for each layer alone, corrected for the number of layers:")
    yield from map(show, comparison.by_layer)
    if not comparison.by_head:
        return
    changed = [each for each in comparison.by_head if each.significant]
    changed.sort(key=lambda each: -abs(each.difference.value))
    count = f"{len(changed)} of {len(comparison.by_head)} heads differ"
    yield from ("", f"{count}, corrected for their number" + ("; most:" if changed else ""))
    yield from map(show, changed[:_CHANGED_HEADS])


def latex_table(scored: Mapping[str, Scores | None]) -> str:
    """Return a table with a column for each set of sentences that has scores."""
    from balustrade.reporting import tables  # slow to import

    found = {title: scores for title, scores in scored.items() if scores}
    if not found:
        raise BalustradeError("--latex: no sentence was held out, so there is no score to print")
    columns = [_cells(scores) for scores in found.values()]
    rows = [[name, *(cells.get(name, "") for cells in columns)] for name in columns[-1]]
    caption = f"Scores in percent, with 95% intervals. Signature: {[*found.values()][-1].signature}"
    return tables.floats(["measure", *found], rows, 1, caption, "tab:scores")


def _cells(scores: Scores) -> dict[str, str]:
    def cell(estimate: Estimate) -> str:
        return f"{100 * estimate.value:.1f} [{100 * estimate.low:.1f}, {100 * estimate.high:.1f}]"

    cells = {title: cell(scores.estimate(name)) for name, title in _measures(scores, False).items()}
    if test := scores.test:
        cells["strongest baseline"] = f"{100 * test.baseline_score:.1f}"
        cells["lead over it"] = cell(test.difference)
    return cells | {"ceiling": f"{100 * scores.ceiling:.1f}", "sentences": str(scores.sentences)}


def _line(title: str, estimate: Estimate) -> str:
    return f"{title:16}{estimate.value:6.1%}  [{estimate.low:.1%}, {estimate.high:.1%}]"
