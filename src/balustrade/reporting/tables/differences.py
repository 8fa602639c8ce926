"""The table of the differences between two systems: overall, by layer and by head."""

from collections.abc import Iterator, Sequence

from balustrade.protocols.metric import TITLES
from balustrade.reporting.tables.columns import INTERVALS, Line, with_intervals
from balustrade.reporting.tables.formats import Table, frame_of
from balustrade.results.differences import ComparisonRow
from balustrade.statistics.estimates import Change

KEYS = ["language", "a", "b", "protocol", "method", "level", "name"]
NOTE = (
    f"{INTERVALS} p is from the paired bootstrap. A layer's score is that of the trees from its "
    "heads alone, and its interval and p allow for the number of layers (max-T). The last two "
    "columns count the heads whose own trees are better or worse in A, with p < 0.05 once the "
    "number of heads is allowed for."
)


def changes_table(rows: Sequence[ComparisonRow]) -> Table:
    frame = frame_of((line for row in rows for line in _lines(row)), KEYS)
    numbered = list(enumerate(rows, 1))
    cells = frame_of((line for each in numbered for line in _cells(*each)), ["pair", "heads"])
    note = " ".join([*(_conditions(*each) for each in numbered), NOTE])
    title = "The difference between two systems, A and B."
    return Table(frame, title, cells, 2, note, "The TSV file has each head's difference.")


def _lines(row: ComparisonRow) -> Iterator[Line]:
    levels = {"overall": [row.overall], "layer": row.by_layer, "head": row.by_head}
    for level, changes in levels.items():
        for change in changes:
            names = row.language, row.a, row.b, row.protocol, row.method, level, change.name
            yield {
                **dict(zip(KEYS, names, strict=True)),
                "measure": row.measure,
                "score_a": 100 * change.a,
                "score_b": 100 * change.b,
                **with_intervals(difference=change.difference),
                "p_value": change.difference.p_value,
                "sentences": row.sentences,
                "skipped": row.skipped,
            }


def _cells(number: int, row: ComparisonRow) -> Iterator[Line]:
    yield {"pair": f"({number})", **_numbers(row.overall, row.by_head)}
    for layer in row.by_layer:
        yield {"pair": f"({number})", **_numbers(layer, row.heads_of(layer))}


def _numbers(change: Change, heads: Sequence[Change]) -> Line:
    tested, changed = change.difference, [each for each in heads if each.significant]
    return {
        "heads": change.name,
        "A": f"{100 * change.a:.1f}",
        "B": f"{100 * change.b:.1f}",
        "A - B": f"{100 * tested.value:+.1f} [{100 * tested.low:+.1f}, {100 * tested.high:+.1f}]",
        "p": f"{tested.p_value:.3f}",
        "heads better": str(sum(each.a > each.b for each in changed)) if heads else "n/a",
        "heads worse": str(sum(each.a < each.b for each in changed)) if heads else "n/a",
    }


def _conditions(number: int, row: ComparisonRow) -> str:
    counts = f"{row.sentences} sentences ({row.skipped} skipped)"
    return f"({number}) {row.title}: {TITLES[row.measure]} on {counts}."
