"""A selection's scores beside those of all heads, on the same sentences (for Table 3)."""

from balustrade.attention.dump import Dump
from balustrade.files import StrPath
from balustrade.scoring.crossing import Scores
from balustrade.scoring.evaluation import parse_trees, score_heads
from balustrade.scoring.selection import select_heads, split_sentences


def selection_gains(
    dump: StrPath,
    reference: StrPath,
    direction: str,
    first: int,
    max_length: int,
    layer_means: bool,
) -> dict[str, object]:
    """`layer_means` applies to the scores of all heads, so that they are those of Table 2."""
    with Dump(dump) as opened:
        parses = parse_trees(opened, reference, max_length, "utf-8")
        selection = select_heads(opened, parses, direction, first)
        base = [score_heads(opened, p, None, layer_means) for p in split_sentences(parses, first)]
    selected = [selection.selected_on, selection.heldout or Scores()]
    return {
        "heads": selection.heads,
        "layers": opened.layers,
        "overall": _compare(Scores.total(selected), Scores.total(base)),
        "selected_on": _compare(selected[0], base[0]),
        "heldout": selection.heldout and _compare(selected[1], base[1]),
        "curve": selection.curve,
    }


def _compare(selected: Scores, all_heads: Scores) -> dict[str, object]:
    return {"selected": selected.summary(), "all_heads": all_heads.summary()}
