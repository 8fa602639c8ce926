"""Puts the answers into plain sentences. None may claim more than its model's verdict does."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from balustrade.corpus.languages import language_name
from balustrade.induction.protocols import PAPER, TITLES, WORDS
from balustrade.probes.kinds import NO_TREES, PROBE
from balustrade.reporting.names import (
    THEIR_METHOD,
    UNDETERMINED,
    listed,
    reader_title,
    rival_title,
    system_title,
    translator_title,
)
from balustrade.scoring.bootstrap import FEWEST_SENTENCES, Estimate
from balustrade.study.answers import Answer, Claim, Finding, Gap
from balustrade.study.rivals import CONTEXT_FREE, Contest, Rival
from balustrade.study.rows import BASELINE, ParserRow
from balustrade.study.verdicts import CLEAR_OF_WORDS

Saying = Callable[[Finding], str]

HEADLINES = {
    "beyond-words": "{} holds syntax beyond what its words give.",
    "present": "{} holds syntax, but its words alone may explain it.",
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


def headline(alike: Sequence[Answer], checkpoints: Mapping[str, str]) -> str:
    """Return the verdict of one model, or of several that have the same."""
    system = alike[0].system
    if len(alike) > 1:
        subject = f"the attention of {_named(alike, checkpoints)}"
    else:
        subject = (
            f"{system.name if system.pretrained else translator_title(system.family)}'s attention"
        )
        if system.pretrained and system.language != UNDETERMINED:
            subject += f" on {language_name(system.language)}"
        subject += _at(alike[0], checkpoints)
    said = HEADLINES[alike[0].verdict].format(subject)
    return f"T{said[1:]}" if said.startswith("the attention of") else said


def headlines(found: Sequence[Finding], checkpoints: Mapping[str, str]) -> list[str]:
    by_verdict: dict[str, list[Answer]] = {}
    for each in found:
        by_verdict.setdefault(each.answer.verdict, []).append(each.answer)
    return [headline(alike, checkpoints) for alike in by_verdict.values()]


def _at(answer: Answer, checkpoints: Mapping[str, str]) -> str:
    return f" at {checkpoints[answer.system.name]}" if answer.system.name in checkpoints else ""


def _named(answers: Sequence[Answer], checkpoints: Mapping[str, str] | None = None) -> str:
    titles = [reader_title(each.system) + _at(each, checkpoints or {}) for each in answers]
    if len(titles) > NAMED:
        titles[NAMED - 1 :] = [f"{len(titles) - NAMED + 1} more"]
    return listed(titles)


def verdict_cells(finding: Finding, checkpoints: Mapping[str, str]) -> dict[str, str]:
    answer, probe = finding.answer, finding.answer.probe
    cells = {"model": _named([answer], checkpoints), "syntax": IN_A_TABLE[answer.verdict]}
    if probe and probe.contest.has_enough_sentences:
        cells["probe"] = score(probe)
        cells["lead over its strongest rival"] = signed(probe.contest.strongest().margin)
    return cells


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
        return THEIR_METHOD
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
            f"Over {len(probes)} seeds, a probe scores {min(scores):.1f} to {max(scores):.1f}: "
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
    yield (
        f"A probe on it scores {score(probe)}, which is {' and '.join(map(lead, named))}. The best "
        f"baseline ({rival_title(baseline.name)}) has {100 * baseline.score:.1f}, and the best "
        f"possible score is {100 * probe.row.ceiling:.1f}. The probe was fitted on "
        f"{probe.trees:,} sentences, and scored on {contest.sentences:,} others."
    )
    if not twin:
        yield "One rival is missing: the model has no context-free twin."
    elif answer.verdict == "present":
        bar = f"{100 * CLEAR_OF_WORDS:.0f} points"
        yield f"To rule out the words, the second lead's interval must lie above {bar}."
    if answer.verdict == "none":
        yield "That does not prove that there is none."


def where(finding: Finding) -> str:
    """Name the best layer among those that lead the same layer of the context-free twin."""
    if not finding.layers:
        return ""
    model = reader_title(finding.answer.system)
    leading = [each for each in finding.layers if not each.lead or each.lead.low > 0]
    if not leading:
        return f"In {model}, no single layer leads its context-free twin."
    best = max(leading, key=lambda layer: layer.own.value)
    layer = f"layer {best.name.removeprefix('L')}, with {100 * best.own.value:.1f}"
    if not best.lead:
        return f"In {model}, the best layer is {layer}."
    return (
        f"In {model}, the best of the layers that beat their context-free twin is {layer} "
        f"({100 * best.lead.value:.1f} points above the twin)."
    )


def which(finding: Finding) -> str:
    def points(construction: Gap) -> float:
        return 100 * construction.lead.value if construction.lead else 0

    if len(finding.constructions) < 2 or not (probe := finding.answer.probe):
        return ""
    worst, *_, best = sorted(finding.constructions, key=points)
    return (
        f"Of these frequent constructions, {reader_title(finding.answer.system)} gains most over "
        f"{rival_title(probe.contest.strongest().name)} on {best.name} ({points(best):+z.1f} "
        f"points of recall), and least on {worst.name} ({points(worst):+z.1f})."
    )


def without_help(answer: Answer) -> Iterator[str]:
    """Where the probe found no syntax, a lead of a weaker reading is no finding."""
    if not answer.claims[0].contest.has_enough_sentences or answer.verdict == "none":
        return
    if best := answer.best_unaided:
        opening = "It shows without help:" if answer.found_syntax else "Without help,"
        leaves = " over subwords" if best.row.protocol.subwords else ""
        yield f"{opening} {reader(best)} scores {score(best)}{leaves}, {gap(best.contest)}."
    elif answer.unaided:
        yield "No method that was tried without reference trees beats its strongest rival."
    yield from _left_out([answer])


def _left_out(answers: Sequence[Answer]) -> Iterator[str]:
    """Say why a reading is not shown."""
    causal = [
        a for a in answers if any(isinstance(c.row, ParserRow) and c.row.causal for c in a.claims)
    ]
    if causal:
        yield (
            "The parser that sees no trees needs attention in both directions, so it was not "
            f"fitted to the causal model{'s' * (len(causal) > 1)} {_named(causal)}."
        )
    for answer in answers:
        for claim in (each for each in answer.claims if each.row.blind and each.reading != PROBE):
            yield f"For {_named([answer])}, {reader(claim)} is left out, since {claim.row.blind}"


def shows_without_help(answers: Sequence[Answer]) -> Iterator[str]:
    """Say the same of several models at once."""
    found = [each for each in answers if each.found_syntax]
    if len(answers) == 1 and answers[0].verdict != "none":
        yield from without_help(answers[0])
    else:
        if shown := [each for each in found if each.best_unaided]:
            yield f"It shows without help in {_named(shown)}."
        if hidden := [each for each in found if not each.best_unaided]:
            yield f"In {_named(hidden)}, only the probe shows it."
        yield from _left_out(answers)
    if len(found) < len(answers):
        yield "A lead in this table is no evidence of syntax where the probe found none."


def papers_test(answer: Answer) -> Iterator[str]:
    tests = answer.papers_test
    if PAPER not in tests or not answer.claims[0].contest.has_enough_sentences:
        return

    def outcome(rivals: Sequence[Rival], yes: str, no: str) -> str:
        strongest = max(rivals, key=lambda rival: rival.score)
        return f"{yes if _leads(rivals) else no} ({lead(strongest)})"

    by_the_paper = outcome(
        tests[PAPER], "beats the paper's baselines", "does not beat the paper's baselines"
    )
    over_words = "It was not scored over whole words"
    if WORDS in tests:
        lead_or_not = outcome(tests[WORDS], "leads", "has no significant lead")
        over_words = f"Over whole words, against every baseline, it {lead_or_not}"
    yield (f"By the paper's method, it {by_the_paper}. {over_words}.")


def _leads(rivals: Sequence[Rival]) -> bool:
    return all(rival.margin.is_a_lead for rival in rivals)
