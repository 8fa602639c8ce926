"""Says which of the paper's findings a run's translators reproduce, and how they fall short."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from balustrade.induction.protocols import PAPER, WORDS, Protocol
from balustrade.reporting import published
from balustrade.reporting.columns import value_range
from balustrade.reporting.names import listed, method_title, system_title
from balustrade.scoring.bootstrap import FEWEST_SENTENCES
from balustrade.study.answers import Answer
from balustrade.study.leads import Rival
from balustrade.study.rivals import BASELINE, UNTRAINED
from balustrade.study.rows import HeadsRow, SelectionRow
from balustrade.study.subjects import ReferenceSet

# A translator with fewer sentence pairs or a lower BLEU than these is called small.
REAL_PAIRS, REAL_BLEU = 100_000, 15


@dataclass(frozen=True)
class Translators:
    """The size of a run's translators, and what was measured of them."""

    layers: int
    width: int
    subwords: int
    epochs: float
    """The number of epochs of the translator that trained least."""
    pairs: int
    """The number of sentence pairs that they trained on."""
    bleu: Mapping[str, float]
    selections: Sequence[SelectionRow] = ()
    heads: Sequence[HeadsRow] = ()

    def size_warning(self) -> str:
        """Return nothing for real translators."""
        if self.pairs >= REAL_PAIRS and max(self.bleu.values()) >= REAL_BLEU:
            return ""
        return (
            f"These are small models, which say little about real translators: they trained on "
            f"{self.pairs:,} sentence pairs, and have a BLEU of "
            f"{value_range(self.bleu.values(), '{:.0f}')}."
        )

    def lacks(self, references: Sequence[ReferenceSet]) -> str:
        """Return one sentence, with those of the paper's conditions that this run lacks."""
        size = f"{self.layers} layers of width {self.width}"
        training = f"{self.epochs:g} epochs on {self.pairs:,} pairs"
        conditions = {
            f"model size ({size}, against {published.LAYERS} of {published.WIDTH})": (
                self.layers >= published.LAYERS and self.width >= published.WIDTH
            ),
            f"training ({training}, against {published.EPOCHS} on {published.PAIRS:,})": (
                self.epochs >= published.EPOCHS and self.pairs >= published.PAIRS
            ),
            f"vocabulary ({self.subwords:,} subwords, against {published.SUBWORDS:,})": (
                self.subwords >= published.SUBWORDS
            ),
            "test sentences from the translators' own corpus": all(
                (each.in_corpus or 0) > 0.5 for each in references
            ),
            "reference trees from the Stanford parser": all(
                "stanford" in each.name.lower() for each in references
            ),
        }
        lacking = [name for name, met in conditions.items() if not met]
        if not lacking:
            return "This run has the paper's size, training, vocabulary, sentences and parser."
        return f"Of the paper's conditions, this run lacks its {'; its '.join(lacking)}."


# The paper's baselines, by their names among the rivals and in its Table 2.
BASELINES = {"rbal": "rbal", "lbal": "lbal", UNTRAINED: "rand.init"}


@dataclass(frozen=True)
class Reproduction:
    """A run's translators, set against each of the paper's findings."""

    answers: Sequence[Answer]
    """An answer for each translator, from its first seed."""
    translators: Translators

    @property
    def _tested(self) -> list[Answer]:
        return [each for each in self.answers if each.readings[0].leads.has_enough_sentences]

    def headline(self) -> str:
        if not self._tested:
            return (
                "This run has too few sentences to test the paper's findings: a test needs "
                f"{FEWEST_SENTENCES}."
            )
        findings = list(self._findings())
        held, failed = (
            [f"that {what}" for what, ok in findings if ok is each] for each in (True, False)
        )
        if not held:
            return f"This run does not reproduce the paper's findings {listed(failed)}."
        but = f", but not {' or '.join(failed)}" if failed else ""
        return (
            f"This run reproduces the paper's finding{'s' * (len(held) > 1)} {listed(held)}{but}."
        )

    def _findings(self) -> Iterator[tuple[str, bool]]:
        """Yield each finding that was tested, with its evidence, and whether it holds."""
        leading = [_leads(_baselines(each, PAPER)) for each in self._tested]
        trees = "trees from a translator's attention beat balanced trees and an untrained model"
        yield _by_majority(trees, leading)
        systems = {each.system for each in self._tested}
        gains = [
            row.heldout_f1_gain.is_a_lead
            for row in self.translators.selections
            if row.system in systems
            and row.direction == "add"
            and row.heldout_f1_gain
            and row.sentences - row.chosen.selected_on >= FEWEST_SENTENCES
        ]
        if gains:
            yield _by_majority("selecting heads improves the trees", gains)
        described = (row for row in self.translators.heads if row.system in systems)
        if kinds := Counter(head.kind for row in described for head in row.heads):
            share = f"{kinds['balustrade'] / kinds.total():.0%} of the heads"
            commonest = kinds["balustrade"] == max(kinds.values())
            yield f"balustrades are the commonest kind of head ({share})", commonest

    def margins(self) -> str:
        """Say how large the leads are, beside the paper's."""
        if not self._tested:
            return ""
        theirs = [lead for each in self._tested if (lead := _published_lead(each)) is not None]
        beside = f"; in the paper it is {value_range(theirs, '{:+.1f}')}" if theirs else ""
        return (
            "The balanced trees and the untrained model are the paper's baselines. The lead over "
            f"the best of them is {self._leads_under(PAPER)} points of F1{beside}."
        )

    def limits(self) -> Iterator[str]:
        """Yield what a reader must know before trusting the headline."""
        yield self.translators.size_warning()
        if not (tested := self._tested):
            return
        split = value_range((each.readings[0].row.split_words for each in tested), "{:.0%}")
        yield (
            f"The paper scores subwords, and here {split} of the words are split into several. A "
            f"tree earns points just for keeping each word's pieces together. {self._stronger()}"
        ).strip()
        if WORDS not in tested[0].papers_test:
            yield "The trees were not scored over whole words."
            return
        leading = sum(_leads(_baselines(each, WORDS)) for each in tested)
        everything = sum(_leads(each.papers_test[WORDS]) for each in tested)
        said = (
            f"Scored over whole words, {_of(leading, len(tested))} beat the paper's baselines: the "
            f"difference from the best of them is {self._leads_under(WORDS)} points."
        )
        yield said + f" Right-branching trees included, {everything} beat them all." * (leading > 0)

    def _stronger(self) -> str:
        """Name the baselines that the paper lacks, where they are above a translator."""
        strongest = (each.readings[0].leads.rivals[BASELINE] for each in self._tested)
        above = [each for each in strongest if each.margin.value < 0 and each.name not in BASELINES]
        if not above:
            return ""
        names = " or ".join(dict.fromkeys(f"{method_title(r.name)} ({r.name})" for r in above))
        gaps = value_range((-100 * each.margin.value for each in above), "{:.1f}")
        return (
            f"A baseline that the paper lacks, {names}, is above "
            f"{_of(len(above), len(self._tested))}, by {gaps} points."
        )

    def _leads_under(self, protocol: Protocol) -> str:
        leads = (100 * _best(each, protocol).margin.value for each in self._tested)
        return value_range(leads, "{:+z.1f}")

    def lines(self) -> Iterator[dict[str, str]]:
        """Yield a small table's line for each translator."""
        for answer in self.answers:
            reading, best = answer.readings[0], _best(answer, PAPER)
            theirs = _published_lead(answer)
            baseline = reading.leads.rivals[BASELINE]
            yield {
                "translator": system_title(answer.system),
                "BLEU": f"{self.translators.bleu[answer.system.name]:.1f}",
                "F1": f"{100 * reading.score.value:.1f}",
                "paper's baseline": f"{BASELINES[best.name]} {100 * best.score:.1f}",
                "lead": f"{100 * best.margin.value:+z.1f}",
                "paper's lead": "" if theirs is None else f"{theirs:+.1f}",
                "best baseline": f"{baseline.name} {100 * baseline.score:.1f}",
            }


def _baselines(answer: Answer, protocol: Protocol) -> list[Rival]:
    return [rival for rival in answer.papers_test[protocol] if rival.name in BASELINES]


def _best(answer: Answer, protocol: Protocol) -> Rival:
    return max(_baselines(answer, protocol), key=lambda rival: rival.score)


def _leads(rivals: Sequence[Rival]) -> bool:
    return all(rival.margin.is_a_lead for rival in rivals)


def _published_lead(answer: Answer) -> float | None:
    language = answer.system.language
    if not (own := published.TREES.get((language, answer.system.name))):
        return None
    return own[-1] - max(published.TREES[language, name][-1] for name in BASELINES.values())


def _by_majority(finding: str, holds: Sequence[bool]) -> tuple[str, bool]:
    return f"{finding} (true of {_of(sum(holds), len(holds))})", 2 * sum(holds) > len(holds)


def _of(count: int, total: int) -> str:
    return f"{count} of {total} translator{'s' * (total > 1)}"
