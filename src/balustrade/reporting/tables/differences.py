"""The table of the differences between two systems: overall, by layer and by head."""

from collections.abc import Iterator, Sequence

from balustrade.reporting.tables.columns import Line, with_intervals
from balustrade.reporting.tables.formats import Table, frame_of
from balustrade.results.differences import ComparisonRow
from balustrade.statistics.estimates import Change

KEYS = ["language", "a", "b", "protocol", "method", "level", "name"]
LAYERS = (
    "A layer's score is from its heads alone, and its interval and p are corrected for the number "
    "of layers (max-T)."
)
HEADS = (
    "The last two columns count the heads whose own trees are better or worse in A, with a "
    "corrected p < 0.05."
)


def changes_table(rows: Sequence[ComparisonRow]) -> Table:
    frame = frame_of((line for row in rows for line in _lines(row)), KEYS)
    marks = [f"({number})" for number in range(1, len(rows) + 1)]
    marked = list(zip(marks, rows, strict=True))
    cells = frame_of((line for each in marked for line in _cells(*each)), ["pair", "heads"])
    several, by_head = len(rows) != 1, any(row.by_head for row in rows)
    unused = ["pair"] * (not several) + ["heads better", "heads worse"] * (not by_head)
    notes = [
        f"{mark * several} A is {row.a}, and B is {row.b}. {row.conditions}" for mark, row in marked
    ]
    notes += dict.fromkeys(f"Brackets hold {row.intervals}." for row in rows)
    notes += [LAYERS] * any(row.by_layer for row in rows) + [HEADS] * by_head
    title = "The difference between two systems, A and B." if several else f"{rows[0].title}."
    more = "The TSV file has each head's difference." if by_head else ""
    cells = cells.drop(columns=unused, errors="ignore")
    return Table(frame, title, cells, 1 + several, " ".join(notes).strip(), more)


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
                "draws": row.draws,
                "fitted_on": row.fitted_on,
            }


def _cells(mark: str, row: ComparisonRow) -> Iterator[Line]:
    yield {"pair": mark, **_numbers(row.overall, row.by_head)}
    for layer in row.by_layer:
        yield {"pair": mark, **_numbers(layer, row.heads_of(layer))}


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
