"""A run's findings in words: the answer for each model, and then what it rests on."""

from collections.abc import Iterator, Sequence

from balustrade.reporting.names import protocol_title, reader_title, rival_title
from balustrade.reporting.page import EVIDENCE
from balustrade.reporting.tables.columns import conditions_note
from balustrade.reporting.tables.formats import escape_markdown, wrap
from balustrade.reporting.wording import claim_sentence, headline
from balustrade.results.answers import Answer, answers, with_seeds
from balustrade.results.rivals import MethodJudge
from balustrade.results.rows import ParserRow, ScoreRow

RULES = (
    "Each reading has these rivals: the best baseline, and the same reading of the untrained twin, "
    "of random attention, of distance alone and of the context-free twin. The verdict is the "
    "probe's: a lead is clear if its interval lies above 2 points, and over the context-free twin, "
    "above 5. Another reading wins with p < 0.05, after Bonferroni's correction for the readings "
    "or methods that were tried. The intervals leave out the spread between trainings."
)


def summarise(
    scores: Sequence[ScoreRow], heldout: Sequence[ScoreRow], fitted: Sequence[ParserRow]
) -> Iterator[str]:
    """Yield lines of Markdown."""
    families = with_seeds(answers(scores, fitted))
    found = [answer for seeds in families for answer in seeds]
    for seeds in families:
        short, ground = map(escape_markdown, headline(seeds))
        yield wrap(f"- **{short}** {ground}", "  ")
    yield from ("", wrap(escape_markdown(_what_was_run(found))), "")
    yield from (wrap(f"{EVIDENCE} {RULES}"), "")
    for answer in found:
        yield f"- {escape_markdown(reader_title(answer.system))}"
        for claim in answer.claims:
            yield wrap(f"  - {escape_markdown(claim_sentence(claim))}", "    ")
    yield ""
    for protocol in dict.fromkeys(row.protocol for row in scores):
        heading = escape_markdown(f"Each method, under {protocol_title(protocol)}.")
        yield from (f"**{heading}** {escape_markdown(protocol.description)}".rstrip(), "")
        for rows, heads in (
            (scores, "all heads"),
            (heldout, "selected heads, on held-out sentences"),
        ):
            if own := [row for row in rows if row.protocol == protocol]:
                yield wrap(escape_markdown(f"- With {heads}: {_winners(own)}."), "  ")
        yield ""
    for warning in dict.fromkeys(row.blind for row in scores if row.blind and row.reads_the_model):
        yield from (wrap(f"**Mind.** {escape_markdown(str(warning))}"), "")
    yield wrap(escape_markdown(conditions_note(scores)))


def _what_was_run(found: Sequence[Answer]) -> str:
    references = {each.system.language: each.claims[0].row.reference for each in found}
    models = len({each.system.family for each in found})
    named = "; ".join(each.name for each in references.values())
    most = max(claim.row.sentences for each in found for claim in each.claims)
    return (
        f"Trees were built from the attention of {models} model{'s' if models > 1 else ''}, and "
        f"scored on up to {most} sentences against these reference trees: {named}."
    )


def _winners(rows: Sequence[ScoreRow]) -> str:
    """Name each main system that has a win, with its best method."""
    judge, best = MethodJudge(rows), {}
    for row in sorted(rows, key=lambda row: row.f1.value):
        if row.system.role == "main" and (contest := judge.contest(row)) and contest.wins:
            among = f", the best of {contest.tests} methods," if contest.tests > 1 else ""
            rival = contest.strongest()
            best[row.system] = (
                f"{reader_title(row.system)} wins with {row.method}{among} by "
                f"{100 * row.f1.value:.1f} against {100 * rival.score:.1f} for "
                f"{rival_title(rival.name)}"
            )
    in_order = dict.fromkeys(row.system for row in rows if row.system in best)
    return "; ".join(best[system] for system in in_order) or "no system wins"
