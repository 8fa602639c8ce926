"""Puts the answers into plain sentences. None may claim more than its model's verdict does."""

from collections.abc import Callable, Iterator, Sequence

from balustrade.corpus.languages import language_name
from balustrade.fitting.kinds import NO_TREES
from balustrade.protocols.metric import TITLES
from balustrade.protocols.protocol import PAPER, WORDS
from balustrade.reporting.names import (
    UNDETERMINED,
    reader_title,
    rival_title,
    system_title,
    translator_title,
)
from balustrade.results.answers import Answer, Claim
from balustrade.results.findings import Finding, Gap
from balustrade.results.rivals import CONTEXT_FREE, Contest, Rival
from balustrade.results.rows import BASELINE
from balustrade.results.verdicts import CLEAR_OF_WORDS
from balustrade.statistics.estimates import FEWEST_SENTENCES, Estimate

Saying = Callable[[Finding], str]

HEADLINES = {
    "beyond-words": "{} holds syntax beyond what its words give.",
    "present": "{} holds syntax, but more than its words give is not shown.",
    "trace": "{} holds only a trace of syntax.",
    "none": "No syntax was found in {}.",
    "unknown": "There is no verdict on {}.",
}
IN_A_TABLE = {
    "beyond-words": "beyond its words",
    "present": "present",
    "trace": "a trace",
    "none": "none found",
    "unknown": "no verdict",
}
# A sentence names no more models than these.
NAMED = 6


def headline(alike: Sequence[Answer]) -> str:
    """Return the verdict of one model, or of several that have the same."""
    system = alike[0].system
    if len(alike) > 1:
        subject = f"the attention of {_named(alike)}"
    else:
        subject = (
            f"{system.name if system.pretrained else translator_title(system.family)}'s attention"
        )
        if system.pretrained and system.language != UNDETERMINED:
            subject += f" on {language_name(system.language)}"
    said = HEADLINES[alike[0].verdict].format(subject)
    return f"T{said[1:]}" if said.startswith("the attention of") else said


def headlines(found: Sequence[Finding]) -> list[str]:
    by_verdict: dict[str, list[Answer]] = {}
    for each in found:
        by_verdict.setdefault(each.answer.verdict, []).append(each.answer)
    return [headline(alike) for alike in by_verdict.values()]


def _named(answers: Sequence[Answer]) -> str:
    titles = [reader_title(each.system) for each in answers]
    if len(titles) > NAMED:
        titles[NAMED - 1 :] = [f"{len(titles) - NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(titles[:-1]), titles[-1]]))


def score(claim: Claim) -> str:
    return f"{100 * claim.score.value:.1f} {TITLES[claim.row.protocol.headline]}"


def signed(margin: Estimate) -> str:
    return f"{100 * margin.value:+z.1f} [{100 * margin.low:z.1f}, {100 * margin.high:z.1f}]"


def lead(rival: Rival) -> str:
    """Return words such as `14.4 points [12.9, 15.8] above distance alone`, or `… below …`."""
    margin = rival.margin
    side, sign = ("above", 100) if margin.value >= 0 else ("below", -100)
    low, high = sorted(sign * bound for bound in margin.interval)
    size = f"{sign * margin.value:z.1f} points [{low:z.1f}, {high:z.1f}]"
    return f"{size} {side} {rival_title(rival.name)}"


def gap(contest: Contest) -> str:
    return lead(contest.strongest())


def reader(claim: Claim) -> str:
    if claim.reading != NO_TREES:
        return claim.reading
    return f"a parser{' of arcs' if claim.row.protocol.arcs else ''} that saw no trees"


def ground(seeds: Sequence[Answer]) -> Iterator[str]:
    """Yield the sentences that a verdict rests on. The weakest seed is first."""
    yield from _seeds(seeds)
    yield from _probe(seeds[0])


def _seeds(seeds: Sequence[Answer]) -> Iterator[str]:
    probes = [answer.probe for answer in seeds if answer.probe]
    if len(probes) > 1:
        scores = [100 * probe.score.value for probe in probes]
        leads = [100 * probe.contest.strongest().margin.value for probe in probes]
        yield (
            f"Over {len(probes)} seeds, a probe reads {min(scores):.1f} to {max(scores):.1f}: "
            f"{min(leads):+z.1f} to {max(leads):+z.1f} points against its strongest rival. The "
            f"verdict is that of the weakest, {system_title(seeds[0].system)}."
        )


def _probe(answer: Answer) -> Iterator[str]:
    if not (probe := answer.probe):
        yield "No probe was fitted."
        return
    contest = probe.contest
    if not contest.has_enough_sentences:
        yield f"A test needs {FEWEST_SENTENCES} held-out sentences, and has {contest.sentences}."
        return
    strongest, baseline = contest.strongest(), contest.rivals[BASELINE]
    twin = contest.rivals.get(CONTEXT_FREE)
    # A weaker verdict rests on the other rivals, so it names the strongest of those too.
    named = [strongest] if answer.verdict == "beyond-words" else [contest.strongest(CONTEXT_FREE)]
    if twin and twin not in named:
        named.append(twin)
    floor = f"{rival_title(baseline.name)} has {100 * baseline.score:.1f}, and "
    yield (
        f"A probe reads {score(probe)} from it, {' and '.join(map(lead, named))}; "
        f"{floor}the best possible is {100 * probe.row.ceiling:.1f}."
    )
    if not twin:
        yield "One rival is missing: the model has no context-free twin."
    elif answer.verdict == "present":
        bar = f"{100 * CLEAR_OF_WORDS:.0f} points"
        yield f"The same model without context comes too close: the interval must lie above {bar}."
    if answer.verdict == "none":
        yield "That does not prove that there is none."


def where(finding: Finding) -> str:
    if not finding.layers:
        return ""
    best = max(finding.layers, key=lambda layer: layer.own.value)
    return (
        f"In {reader_title(finding.answer.system)}, a probe reads most from layer "
        f"{best.name.removeprefix('L')} ({100 * best.own.value:.1f})."
    )


def which(finding: Finding) -> str:
    def points(construction: Gap) -> float:
        return 100 * construction.lead.value if construction.lead else 0

    if len(finding.constructions) < 2 or not (probe := finding.answer.probe):
        return ""
    worst, *_, best = sorted(finding.constructions, key=points)
    return (
        f"Against {rival_title(probe.contest.strongest().name)}, "
        f"{reader_title(finding.answer.system)} does best on {best.name} ({points(best):+z.1f} "
        f"points of recall), and worst on {worst.name} ({points(worst):+z.1f})."
    )


def without_help(answer: Answer) -> Iterator[str]:
    """Where the probe found no syntax, a lead of a weaker reading is no finding."""
    claims = [claim for claim in answer.unaided if claim.contest.has_enough_sentences]
    if not claims or answer.verdict == "none":
        return
    if best := answer.best_unaided:
        opening = "It shows without help:" if answer.found_syntax else "Without help,"
        leaves = " over subwords" if best.row.protocol.subwords else ""
        yield f"{opening} {reader(best)} reads {score(best)}{leaves}, {gap(best.contest)}."
    elif any(claim.row.blind for claim in claims if not claim.row.protocol.arcs):
        yield "Whether it shows without help is open: not every method for that can see this model."
    else:
        yield "Without help, no reading beats its strongest rival."


def shows_without_help(answers: Sequence[Answer]) -> Iterator[str]:
    """Say the same of several models at once."""
    found = [each for each in answers if each.found_syntax]
    if len(answers) == 1:
        yield from without_help(answers[0])
    else:
        if shown := [each for each in found if each.best_unaided]:
            yield f"It shows without help in {_named(shown)}."
        if hidden := [each for each in found if not each.best_unaided]:
            yield f"In {_named(hidden)}, only the probe shows it."
    if len(found) < len(answers):
        yield "Where the verdict claims no syntax, neither does a lead in this table."


def papers_test(answer: Answer) -> Iterator[str]:
    tests = answer.papers_test
    if PAPER not in tests or not answer.claims[0].contest.has_enough_sentences:
        return

    def outcome(rivals: Sequence[Rival], yes: str, no: str) -> str:
        strongest = max(rivals, key=lambda rival: rival.score)
        return f"{yes if _leads(rivals) else no} ({lead(strongest)})"

    over_words = "it was not tried over words"
    if WORDS in tests:
        over_words = outcome(tests[WORDS], "over words it leads", "over words it has no sure lead")
    yield (
        f"The paper's own test, whose rivals are weaker, "
        f"{outcome(tests[PAPER], 'holds', 'fails')}; {over_words}."
    )


def papers_outcome(translators: Sequence[Answer]) -> str:
    """Count the translators that pass the paper's own test, and those that beat every rival."""
    tested = [each for each in translators if each.claims[0].contest.has_enough_sentences]
    if not tested:
        return ""
    passed = sum(_leads(each.papers_test[PAPER]) for each in tested)
    strong = sum(each.claims[0].contest.wins for each in tested)
    return (
        f"By the paper's method, {passed} of {len(tested)} translators lead the paper's own rivals "
        f"(balanced trees, and the untrained model), and {strong} the strongest rival of all."
    )


def _leads(rivals: Sequence[Rival]) -> bool:
    return all(rival.margin.is_a_lead for rival in rivals)
