"""What several commands share: their options, and how they print scores."""

import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from balustrade.induction.protocols import TITLES
from balustrade.reporting import tables
from balustrade.scoring.bootstrap import Estimate
from balustrade.scoring.scores import Scores
from balustrade.scoring.selection import Selection
from balustrade.support.errors import BalustradeError

if TYPE_CHECKING:
    from balustrade.induction.parser import Tree


Dumps = Annotated[
    list[Path], Argument(metavar="DUMP...", help="An attention dump (HDF5), or several to pool.")
]
REFERENCE_HELP = "A file, folder or glob of trees, one for each sentence; - for standard input."
Reference = Annotated[Path, Option(help=REFERENCE_HELP)]
# Not a Path, which would drop the slash of `folder/`, and take `./-` for `-`.
Output = Annotated[
    str, Option("--output", "-o", metavar="PATH", help="The file to write; - for standard output.")
]
Heads = Annotated[str | None, Option(help="Use these heads, such as L1H2,L3H4 or the layer L3.")]
Control = Annotated[
    str | None,
    Option(help="In the attention's place: random, uniform, mirrored, or distance alone."),
]
LayerMeans = Annotated[
    bool, Option("--layer-means", help="Add each layer's mean as a head, like the authors' script.")
]
Method = Annotated[
    str | None,
    Option(help="balusters (the default), distance, chart, vote, cohesion, or module:function."),
]
Protocol = Annotated[
    str | None, Option(help="paper (the default), words, standard, dependency, or module:name.")
]
ParserFile = Annotated[Path | None, Option("--parser", help="Use a parser that `fit` wrote.")]
OtherWeights = Annotated[
    bool, Option("--other-weights", help="Try the parser on other weights of the same shape.")
]
Skip = Annotated[
    int, Option(min=0, help="Leave out the first so many sentences, as `--first` counts them.")
]
Repeats = Annotated[
    int, Option(min=0, help="Repeat on so many draws of the sentences, and give the spread.")
]
Seed = Annotated[int, Option(min=0, help="The seed of those draws.")]
Language = Annotated[
    str | None, Option(metavar="LANG", help="The text's language, for a model that takes a tag.")
]
AsWritten = Annotated[
    bool, Option("--as-written", help="Let the model read the text's own spaces, and add none.")
]
Tokeniser = Annotated[
    str | None, Option(help="A name or folder, for a model that has no tokeniser of its own.")
]
TreeFormat = Annotated[
    Literal["brackets", "jsonl", "conllu"] | None,
    Option("--format", help="By default brackets, or conllu for dependency trees."),
]
Format = Annotated[Literal["brackets", "jsonl"], Option("--format")]
Hardened = Annotated[
    bool, Option("--hardened", help="Keep only each row's maximum: enough for the paper's method.")
]
MaxLength = Annotated[int, Option(min=1, help="Skip sentences of more subwords, EOS included.")]
Encoding = Annotated[str, Option(help="The encoding of the text files.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, mps, or spread over cards, memory and disk.")]
Threads = Annotated[int | None, Option(min=1, help="By default, one for each core.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object, with scores as fractions.")]

Latex = Annotated[bool, Option("--latex", help="Print the scores as a LaTeX table.")]


def print_lines(lines: Iterable[str]) -> None:
    """Print the lines until the reader, such as `head`, has seen enough."""
    try:
        for line in lines:
            print(line)
    except BrokenPipeError:
        return


def print_trees(trees: Iterable["Tree"], format_: str | None) -> None:
    from balustrade.induction.parser import DependencyTree

    def text(number: int, tree: "Tree") -> str:
        if format_ == "conllu" or (format_ is None and isinstance(tree, DependencyTree)):
            return tree.to_conllu(number)
        return tree.to_json() if format_ == "jsonl" else tree.to_brackets()

    print_lines(text(number, tree) for number, tree in enumerate(trees, 1))


BEST_HEADS = 5


def describe(scores: Scores, details: bool = False) -> Iterator[str]:
    main, arcs = TITLES[scores.protocol.headline], scores.protocol.arcs
    for name, title in _measures(scores, details).items():
        yield line(title, scores.estimate(name))
    best = "trees with one root" if arcs else "binary trees"
    yield f"{'ceiling':16}{scores.ceiling:6.1%}  the {main} of the best {best}"
    if test := scores.test:
        strongest = f"{test.baseline}, the strongest, has {test.baseline_score:.1%}"
        lead = line(f"{main} - baseline", test.difference)
        yield f"{lead}  p = {test.difference.p_value:.3f}; {strongest}"
    if details:
        for part in scores.by_label():
            count = f"{part.count} {'arcs' if arcs else 'spans'}"
            yield f"{line(f'recall {part.name}', part.score)}  {count}"
        for part in scores.by_length():
            yield f"{line(f'{main} {part.name} words', part.score)}  {part.count} sentences"
    left_out = f", {scores.left_out} kept apart for fitting" if scores.left_out else ""
    yield f"{'sentences':16}{scores.sentences} scored, {scores.skipped} skipped{left_out}"
    if not math.isnan(scores.split_words):
        yield f"{'words split':16}{scores.split_words:6.1%}"
    if scores.pooled:
        yield f"{'pooled':16}{', '.join(scores.pooled)}: one tree from all their heads"
    yield f"{'signature':16}{scores.signature}"


def _measures(scores: Scores, details: bool) -> dict[str, str]:
    if scores.protocol.arcs:
        return {"uas": "UAS", "uuas": "UUAS"}
    titles = {"precision": "precision", "recall": "recall", "f1": "F1"}
    if scores.corpus_f1 != scores.f1:
        titles["corpus_f1"] = "corpus F1"
    if details:
        titles |= {"right_branching": "right-branching", "reference_right_branching": "  reference"}
    return titles


def describe_selection(selection: Selection) -> Iterator[str]:
    yield from (f"heads: {','.join(selection.heads)}", "", "on the sentences that chose them:")
    yield from describe(selection.selected_on)
    yield from ("", "held out:")
    yield from describe(selection.heldout) if selection.heldout else ["nothing; lower --first"]
    if by_head := selection.uuas_by_head:
        best = sorted(by_head, key=lambda head: -by_head[head])[:BEST_HEADS]
        yield from ("", "the best heads' own trees, held out (UUAS):")
        yield ", ".join(f"{head} {by_head[head]:.1%}" for head in best)
        yield from ("", "each relation's best head, held out:")
    for each in selection.relations:
        offset = f"offset {each.offset:+d} has {each.offset_accuracy.value:.1%}"
        chosen = f"{each.head}, {each.direction}; {offset}; {each.arcs} arcs"
        yield f"{line(each.name, each.accuracy)}  {chosen}"
    if selection.stability:
        yield from ("", str(selection.stability))


def latex_table(scored: Mapping[str, Scores | None]) -> str:
    """Return a table with a column for each set of sentences that has scores."""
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


def line(title: str, estimate: Estimate) -> str:
    return f"{title:16}{estimate.value:6.1%}  [{estimate.low:.1%}, {estimate.high:.1%}]"
