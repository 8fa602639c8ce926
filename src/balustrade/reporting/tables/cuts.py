"""The table of the cuts, and their answer in a sentence."""

from collections.abc import Sequence
from math import nan

from balustrade.masking.cuts import CutEffect, Cuts
from balustrade.reporting.names import reader_title, system_title
from balustrade.reporting.tables.columns import INTERVALS, Line
from balustrade.reporting.tables.formats import Table, frame_of
from balustrade.results.subjects import System
from balustrade.results.trials import CutRow, cuts_by_system
from balustrade.statistics.estimates import FEWEST_SENTENCES

KEYS = ["language", "system", "arcs"]
TITLE = "What a model loses when attention is cut along arcs, in nats a cut."
NOTE = (
    "Each arc has a control: a pair of unrelated words of the same sentence, as far apart and of "
    f"the same kinds. {INTERVALS} Those of relations and lengths allow for their number, as p does."
)


def cuts_table(rows: Sequence[CutRow]) -> Table:
    tests = cuts_by_system(rows)
    effects = [(system, *each) for system, cuts in tests.items() for each in cuts.effects.items()]
    frame = frame_of((_line(*each, tests[each[0]]) for each in effects), KEYS)
    cells = frame_of((_cells(*each) for each in effects), KEYS)
    conditions = (
        f"{reader_title(system)} ({cuts.conditions.reference}): {cuts.describe()}"
        for system, cuts in tests.items()
    )
    return Table(frame, TITLE, cells, len(KEYS), " ".join([NOTE, *conditions]))


def _line(system: System, name: str, effect: CutEffect, cuts: Cuts) -> Line:
    low, high = effect.interval or (nan, nan)
    return {
        **dict(zip(KEYS, (system.language, system.name, name), strict=True)),
        "cuts": effect.arcs,
        "masked": effect.masked,
        "matched": effect.matched,
        "difference": effect.difference,
        "difference_low": low,
        "difference_high": high,
        "p_value": effect.p_value or nan,
        "sentences": cuts.sentences,
    }


def _cells(system: System, name: str, effect: CutEffect) -> Line:
    return {
        **dict(zip(KEYS, (system.language, system_title(system), name), strict=True)),
        "cuts": str(effect.arcs),
        "arcs cut": f"{effect.masked:.3f}",
        "controls cut": f"{effect.matched:.3f}",
        "difference": effect.show_difference(),
        "p": effect.show_p_value(),
    }


def cuts_answer(model: str, cuts: Cuts) -> str:
    """Say whether the model uses the syntax."""
    effect = cuts.overall
    if effect.interval is None:
        why = f"under {FEWEST_SENTENCES} sentences had an arc to cut"
        return f"Whether {model} uses the syntax is unknown: {why}."
    finding = f"That {model} draws on related words more than on others is not shown"
    if effect.significant:
        how = "more" if effect.difference > 0 else "less"
        finding = f"{model} draws on related words {how} than on others"
    alike = "like" if cuts.conditions.matched_by_tags else "equally distant"
    low, high = effect.interval
    return (
        f"{finding}: cutting the attention between two related words adds {effect.masked:z.2f} "
        f"nats to its loss, and between two {alike} but unrelated words {effect.matched:z.2f} "
        f"(the difference's 95% interval is {low:z.2f} to {high:z.2f}, over {cuts.sentences} "
        "sentences)."
    )
