"""Puts the answers into plain sentences. None may claim more than its model's verdict does."""

from collections.abc import Iterator, Mapping, Sequence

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
from balustrade.study.answers import Answer, Finding, PartScore, Reading
from balustrade.study.leads import Rival
from balustrade.study.rivals import CONTEXT_FREE, WORDS_ALONE
from balustrade.study.rows import ParserRow
from balustrade.study.verdicts import CLEAR_OF_WORDS

HEADLINES = {
    "beyond-words": "{} holds syntax beyond what the words alone give.",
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
    if probe and probe.leads.has_enough_sentences:
        cells["probe"] = score(probe)
        cells["lead over its strongest rival"] = signed(probe.leads.strongest().margin)
        if probe.states:
            cells["probe on hidden states"] = f"{100 * probe.states.row.score.value:.1f}"
    return cells


def unaided_cells(found: Sequence[Finding]) -> list[dict[str, str]]:
    """Return a table's line for each reading that saw no trees."""
    return [
        ({"model": reader_title(finding.answer.system)} if len(found) > 1 else {})
        | {
            "read by": reader(reading),
            "score": score(reading),
            "against its strongest rival": lead(reading.leads.strongest()),
        }
        for finding in found
        for reading in finding.answer.unaided
        if reading.leads.has_enough_sentences
    ]


def score(reading: Reading) -> str:
    return f"{100 * reading.score.value:.1f} {TITLES[reading.row.protocol.headline]}"


def signed(margin: Estimate) -> str:
    return f"{100 * margin.value:+z.1f} [{100 * margin.low:z.1f}, {100 * margin.high:z.1f}]"


def lead(rival: Rival) -> str:
    """Return words such as `14.4 points [12.9, 15.8] above distance alone`, or `… below …`."""
    return f"{_points(rival.margin)} {rival_title(rival.name)}"


def _points(margin: Estimate) -> str:
    side, sign = ("above", 100) if margin.value >= 0 else ("below", -100)
    low, high = sorted(sign * bound for bound in margin.interval)
    return f"{sign * margin.value:z.1f} points [{low:z.1f}, {high:z.1f}] {side}"


def reader(reading: Reading) -> str:
    if reading.name != NO_TREES:
        return THEIR_METHOD
    return f"an unsupervised parser{' of arcs' if reading.row.protocol.arcs else ''}"


def evidence(seeds: Sequence[Answer]) -> Iterator[str]:
    """Yield the sentences that a verdict rests on. The weakest seed is first."""
    yield from _seeds(seeds)
    yield from _probe(seeds[0])


def _seeds(seeds: Sequence[Answer]) -> Iterator[str]:
    probes = [answer.probe for answer in seeds if answer.probe]
    if len(probes) > 1:
        scores = [100 * probe.score.value for probe in probes]
        leads = [100 * probe.leads.strongest().margin.value for probe in probes]
        yield (
            f"Over {len(probes)} seeds, a probe scores {min(scores):.1f} to {max(scores):.1f}: "
            f"{min(leads):+z.1f} to {max(leads):+z.1f} points against its strongest rival. The "
            f"verdict is that of the weakest, {system_title(seeds[0].system)}."
        )


def _probe(answer: Answer) -> Iterator[str]:
    if not (probe := answer.probe):
        yield "No probe was fitted."
        return
    leads = probe.leads
    if not leads.has_enough_sentences:
        yield f"A test needs {FEWEST_SENTENCES} held-out sentences, and has {leads.sentences}."
        return
    # A weaker verdict rests on the other rivals, so it names the strongest of those too.
    named = [leads.strongest(() if answer.verdict == "beyond-words" else WORDS_ALONE)]
    words = [leads.rivals[name] for name in WORDS_ALONE if name in leads.rivals]
    if words and named[0] not in words:
        named.append(min(words, key=lambda rival: rival.margin.low))
    yield (
        f"A probe on it scores {score(probe)}, which is {' and '.join(map(lead, named))}. The "
        f"probe was fitted on {probe.trees:,} sentences, and scored on {leads.sentences:,} others."
    )
    has_twin = CONTEXT_FREE in leads.rivals
    if not has_twin:
        yield "One rival is missing: the model has no context-free twin."
    if answer.verdict == "present" and words and (has_twin or not probe.row.protocol.arcs):
        bar = f"{100 * CLEAR_OF_WORDS:.0f} points"
        yield f"To rule out the words, the second lead's interval must lie above {bar}."
    elif answer.verdict == "present":
        yield "So it is not shown that the attention holds more than the words give."
    if answer.verdict == "none":
        yield "That does not prove that there is none."
    if states := probe.states:
        yield (
            f"A probe on the hidden states of layer {states.row.layer} scores "
            f"{100 * states.row.score.value:.1f}, which is {_points(states.difference)} the probe "
            "on the attention."
        )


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
    return f"In {model}, the best of the layers that beat their context-free twin is {layer}."


def which(finding: Finding) -> str:
    def points(construction: PartScore) -> float:
        return 100 * construction.lead.value if construction.lead else 0

    if len(finding.constructions) < 2 or not (probe := finding.answer.probe):
        return ""
    worst, *_, best = sorted(finding.constructions, key=points)
    return (
        f"Of these frequent constructions, {reader_title(finding.answer.system)} gains most over "
        f"{rival_title(probe.leads.strongest().name)} on {best.name} ({points(best):+z.1f} "
        f"points of recall), and least on {worst.name} ({points(worst):+z.1f})."
    )


def without_help(answer: Answer) -> Iterator[str]:
    """Say whether the syntax shows without reference trees, unless the probe found none."""
    if not answer.readings[0].leads.has_enough_sentences or answer.verdict == "none":
        return
    if best := answer.best_unaided:
        opening = "The syntax can also be found without supervision:"
        if not answer.found_syntax:
            opening = "Without supervision,"
        leaves = " over subwords" if best.row.protocol.subwords else ""
        margin = lead(best.leads.strongest())
        yield f"{opening} {reader(best)} scores {score(best)}{leaves}, {margin}."
    elif answer.unaided:
        yield "No method that was tried without reference trees beats its strongest rival."
    yield from _left_out([answer])


def _left_out(answers: Sequence[Answer]) -> Iterator[str]:
    """Say why a reading is not shown."""
    causal = [
        a for a in answers if any(isinstance(c.row, ParserRow) and c.row.causal for c in a.readings)
    ]
    if causal:
        yield (
            "The unsupervised parser needs attention in both directions, so it was not "
            f"fitted to the causal model{'s' * (len(causal) > 1)} {_named(causal)}."
        )
    for answer in answers:
        for each in answer.readings:
            if each.row.blind and each.name != PROBE:
                yield f"For {_named([answer])}, {reader(each)} is left out, since {each.row.blind}"


def shows_without_help(answers: Sequence[Answer]) -> Iterator[str]:
    """Say in which of the models the syntax shows without reference trees."""
    found = [each for each in answers if each.found_syntax]
    if len(answers) == 1 and answers[0].verdict != "none":
        yield from without_help(answers[0])
    else:
        if shown := [each for each in found if each.best_unaided]:
            yield f"The syntax can also be found without supervision in {_named(shown)}."
        if hidden := [each for each in found if not each.best_unaided]:
            yield f"In {_named(hidden)}, only the probe shows it."
        yield from _left_out(answers)
    if len(found) < len(answers):
        yield "A lead in this table is no evidence of syntax where the probe found none."


def papers_test(answer: Answer) -> Iterator[str]:
    tests = answer.papers_test
    if PAPER not in tests or not answer.readings[0].leads.has_enough_sentences:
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
