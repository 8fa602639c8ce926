"""Puts an answer and its claims into plain sentences."""

from collections.abc import Iterator, Sequence

from balustrade.corpus.languages import language_name
from balustrade.fitting.kinds import NO_TREES, PROBE
from balustrade.protocols.metric import TITLES
from balustrade.protocols.protocol import PAPER, WORDS
from balustrade.reporting.names import UNDETERMINED, rival_title, system_title, translator_title
from balustrade.results.answers import Answer, Claim
from balustrade.results.rivals import CONTEXT_FREE, Rival
from balustrade.results.rows import BASELINE
from balustrade.results.verdicts import CLEAR_OF_WORDS
from balustrade.statistics.estimates import FEWEST_SENTENCES

HEADLINES = {
    "beyond-words": "{} holds syntax beyond what its words give.",
    "present": "{} holds syntax, but more than its words give is not shown.",
    "trace": "{} holds only a trace of syntax.",
    "none": "No syntax was found in {}.",
    "unknown": "There is no verdict on {}.",
}


def headline(seeds: Sequence[Answer]) -> tuple[str, str]:
    """Return a model's verdict, and the sentences that it rests on. The weakest seed is first."""
    answer, system = seeds[0], seeds[0].system
    name = system.name if system.pretrained else translator_title(system.family)
    subject = f"{name}'s attention"
    if system.pretrained and system.language != UNDETERMINED:
        subject += f" on {language_name(system.language)}"
    ground = [*_seeds(seeds), *_probe(answer), *_without_help(answer), *_papers_test(answer)]
    return HEADLINES[answer.verdict].format(subject), " ".join(ground)


def lead(rival: Rival) -> str:
    """Return words such as `14.4 points [12.9, 15.8] above distance alone`, or `… below …`."""
    margin = rival.margin
    side, sign = ("above", 100) if margin.value >= 0 else ("below", -100)
    low, high = sorted(sign * bound for bound in margin.interval)
    size = f"{sign * margin.value:z.1f} points [{low:z.1f}, {high:z.1f}]"
    return f"{size} {side} {rival_title(rival.name)}"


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
        f"A probe reads {_score(probe)} from it, {' and '.join(map(lead, named))}; "
        f"{floor}the best possible is {100 * probe.row.ceiling:.1f}."
    )
    if not twin:
        yield "One rival is missing: the model has no context-free twin."
    elif answer.verdict == "present":
        bar = f"{100 * CLEAR_OF_WORDS:.0f} points"
        yield f"The same model without context comes too close: the interval must lie above {bar}."
    if answer.verdict == "none":
        yield "That does not prove that there is none."


def _without_help(answer: Answer) -> Iterator[str]:
    claims = [claim for claim in answer.unaided if claim.contest.has_enough_sentences]
    if not claims:
        return
    if winners := [claim for claim in claims if claim.contest.wins]:
        best = max(winners, key=lambda claim: claim.contest.strongest().margin.value)
        found = answer.verdict not in ("none", "unknown")
        opening = "It shows without help:" if found else "Without help, though,"
        yield f"{opening} {_ground(best)}."
    elif any(claim.row.blind for claim in claims if not claim.row.protocol.arcs):
        yield "Whether it shows without help is open: the methods for that cannot see this model."
    else:
        yield "Without help, no reading beats its strongest rival."


def _papers_test(answer: Answer) -> Iterator[str]:
    tests = answer.papers_test
    if PAPER not in tests or not answer.claims[0].contest.has_enough_sentences:
        return

    def outcome(rivals: Sequence[Rival], yes: str, no: str) -> str:
        holds = all(rival.margin.is_a_lead for rival in rivals)
        return f"{yes if holds else no} ({lead(max(rivals, key=lambda rival: rival.score))})"

    over_words = "it was not tried over words"
    if WORDS in tests:
        over_words = outcome(tests[WORDS], "over words it leads", "over words it has no sure lead")
    yield f"The paper's own test {outcome(tests[PAPER], 'holds', 'fails')}; {over_words}."


def claim_sentence(claim: Claim) -> str:
    ground = _ground(claim)
    return f"{ground[0].upper()}{ground[1:]}, on {claim.contest.sentences} sentences."


def _score(claim: Claim) -> str:
    return f"{100 * claim.score.value:.1f} {TITLES[claim.row.protocol.headline]}"


def _ground(claim: Claim) -> str:
    readers = {
        PROBE: f"a probe fitted to {claim.trees} trees",
        NO_TREES: "a parser that saw no trees",
    }
    leaves = " over subwords" if claim.row.protocol.subwords else ""
    reader = readers.get(claim.reading, claim.reading)
    return f"{reader} reads {_score(claim)}{leaves}, {lead(claim.contest.strongest())}"
