"""Scores as each sentence's counts, which add up and can be resampled. Scores are fractions."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from balustrade.induction.protocols import TITLES, Floats, Protocol, ratio
from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import (
    FEWEST_SENTENCES,
    BaselineTest,
    Difference,
    Estimate,
    PairedTest,
    Subscore,
    Versus,
)
from balustrade.scoring.counts import CountTable, ScoredSentences, column, resampled_measures
from balustrade.support.errors import BalustradeError

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

LENGTH_BOUNDS = (0, 10, 20, 30, 40)


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """A parser's scores on some sentences. It keeps each sentence's counts, for the bootstrap."""

    protocol: Protocol
    counts: CountTable
    scored: ScoredSentences
    found: NDArray[Any]
    """For each of the reference's labels, whether the tree has its span or its arc.

    In a `mean`, this and the counts are fractions.
    """
    signature: str
    skipped: int = 0
    """The number of sentences that cannot be scored."""
    left_out: int = 0
    """The number of sentences that were fitted on, or are not in the part that is scored."""
    test: BaselineTest | None = None
    pooled: tuple[str, ...] = ()
    """The dumps whose heads were pooled, if there were several."""
    blind: str | None = None
    """Why the trees say little about the attention, if they do."""

    @classmethod
    def joined(cls, parts: Sequence["Scores"]) -> "Scores":
        """Return the parts' sentences together, without labels, a ceiling or a signature."""
        counts = np.concatenate([part.counts for part in parts])
        scored = ScoredSentences([key for part in parts for key in part.scored.keys])
        return cls(parts[0].protocol, counts, scored, np.empty(0, np.bool), "")

    @classmethod
    def mean(cls, parts: Sequence["Scores"], included: NDArray[np.bool]) -> "Scores":
        """Give each sentence its mean counts in the parts that include it.

        The parts are of the same sentences, and `included` is parts x sentences.
        """
        shares = included / included.sum(axis=0)
        counts = np.einsum("ps,psc->sc", included, [part.counts for part in parts], dtype=int)
        of_labels = np.repeat(shares, parts[0].scored.labels_per_sentence, axis=1)
        found = (of_labels * [part.found for part in parts]).sum(axis=0)
        return replace(parts[0], counts=counts / included.sum(axis=0)[:, None], found=found)

    def __repr__(self) -> str:
        main = self.estimate()
        text = (
            f"{TITLES[self.protocol.headline]} {main.value:.1%} [{main.low:.1%}, {main.high:.1%}]"
        )
        text += f" under {self.protocol.name}, on {self.sentences} sentences"
        text += f", where the ceiling is {self.ceiling:.1%}"
        if test := self.test:
            text += f"; {test.baseline}, the strongest baseline, has {test.baseline_score:.1%}"
            text += f" (p = {test.difference.p_value:.3f})"
        return text

    @property
    def sentences(self) -> int:
        return len(self.counts)

    @property
    def precision(self) -> float:
        return self.value("precision")

    @property
    def recall(self) -> float:
        return self.value("recall")

    @property
    def f1(self) -> float:
        return self.value("f1")

    @property
    def corpus_f1(self) -> float:
        return self.value("corpus_f1")

    @property
    def uas(self) -> float:
        return self.value("uas")

    @property
    def labelled(self) -> bool:
        """Whether there is a `las`: both the parser and the reference give relations."""
        return "las" in self._measures

    @property
    def las(self) -> float:
        return self.value("las")

    @property
    def uuas(self) -> float:
        return self.value("uuas")

    @property
    def ceiling(self) -> float:
        """The F1 of the best binary trees, or the UAS of the best trees with one root."""
        return self.best().value

    @property
    def split_words(self) -> float:
        """The share of the words that the model read as several subwords. NaN with no model."""
        split, read = (column(self.counts, name).sum() for name in ("words_split", "words_read"))
        return float(ratio(split, read, empty=np.nan))

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return {name: self.estimate(name).interval for name in self._measures}

    @property
    def versus(self) -> Versus | None:
        """The paired test against the strongest baseline, unless it was turned off."""
        if not (test := self.test):
            return None
        baseline = {"baseline": test.baseline, self.protocol.headline: test.baseline_score}
        paired = _paired(test.difference, self.sentences)
        return cast(Versus, {**baseline, **paired, "beats": [*test.beats]})

    def resampled(self, measure: str | None = None) -> Floats:
        """Return a measure (by default the main one), and then its value in each resample."""
        measure = measure or self.protocol.headline
        if measure == "las" and self.protocol.arcs and not self.labelled:
            raise BalustradeError("there is no las: the parser or the reference gives no relations")
        if measure not in self._measures:
            raise BalustradeError(
                f"the protocol {self.protocol.name} gives no {measure}; "
                f"it gives {', '.join(self._measures)}"
            )
        return self._measures[measure]

    def value(self, measure: str | None = None) -> float:
        return float(self.resampled(measure)[0])

    def estimate(self, measure: str | None = None) -> Estimate:
        return Estimate.of(self.resampled(measure))

    def best(self) -> Estimate:
        """Return the ceiling with its interval."""
        counts = np.asarray(self.scored.best).reshape(self.counts.shape)
        return Estimate.of(resampled_measures(self.protocol, counts)[self.protocol.headline])

    def on_shared_sentences(self, other: "Scores") -> tuple["Scores", "Scores"]:
        """Return both scores on the sentences that both scored, if they can be paired."""
        if self.protocol != other.protocol:
            raise BalustradeError(
                f"scores under {self.protocol.name} cannot be compared with scores under "
                f"{other.protocol.name}"
            )
        if self.scored.keys == other.scored.keys:
            return self, other
        ours, theirs = self.scored.shared_with(other.scored)
        if not ours:
            raise BalustradeError("the two scores have no sentence and reference tree in common")
        return self._only(ours), other._only(theirs)

    def minus(self, other: "Scores", measure: str | None = None) -> Difference:
        """Return the paired difference, on the sentences that both scored."""
        ours, theirs = self.on_shared_sentences(other)
        return Difference.tested(
            ours.resampled(measure) - theirs.resampled(measure), ours.sentences
        )

    def against(self, other: "Scores", measure: str | None = None) -> PairedTest:
        """Return the paired test as the commands' JSON has it."""
        ours, theirs = self.on_shared_sentences(other)
        if ours.sentences < max(self.sentences, other.sentences):
            log.warning(
                "comparing the %d sentences that both scored, of %d and %d",
                *(each.sentences for each in (ours, self, other)),
            )
        warn_if_few(ours.sentences)
        return _paired(ours.minus(theirs, measure), ours.sentences)

    def by_label(self) -> list[Subscore]:
        """Return each label's or relation's recall, the most frequent first."""
        sentence_of = np.repeat(np.arange(self.sentences), self.scored.labels_per_sentence)
        ids, names = np.asarray(self.scored.label_ids), list(self.scored.label_names)
        table = np.zeros((2, self.sentences, len(names)), np.float32)
        np.add.at(table[0], (sentence_of, ids), 1)
        np.add.at(table[1], (sentence_of, ids), self.found)
        spans, found = (bootstrap.totals(part).T for part in table)
        recalls = ratio(found, spans, empty=np.nan)
        order = [i for i in np.argsort(-spans[:, 0], kind="stable") if spans[i, 0]]
        return [Subscore(names[i], int(spans[i, 0]), Estimate.of(recalls[i])) for i in order]

    def by_length(self) -> list[Subscore]:
        """Return the main measure of the sentences in each range of lengths that has any."""
        lengths, parts = column(self.counts, "length"), []
        for low, high in pairwise([*LENGTH_BOUNDS, np.inf]):
            included = (low < lengths) & (lengths <= high)
            if included.any():
                name = f"{low + 1}-{high}" if high < np.inf else f"{low + 1}+"
                measures = resampled_measures(self.protocol, self.counts, included)
                score = Estimate.of(measures[self.protocol.headline])
                parts.append(Subscore(name, int(included.sum()), score))
        return parts

    def summary(self) -> dict[str, Any]:
        """Return what `balustrade evaluate --json` prints."""
        main = self.protocol.headline
        summary = {
            **{name: self.value(name) for name in self._measures},
            "ceiling": self.ceiling,
            "sentences": self.sentences,
            "skipped": self.skipped,
            "left_out": self.left_out,
            "split_words": None if np.isnan(self.split_words) else self.split_words,
            "intervals": self.intervals,
            "recall_by_label": {
                p.name: {"recall": p.score.value, "interval": p.score.interval, "spans": p.count}
                for p in self.by_label()
            },
            f"{main}_by_length": {
                p.name: {main: p.score.value, "interval": p.score.interval, "sentences": p.count}
                for p in self.by_length()
            },
            "signature": self.signature,
        }
        optional = {"versus": self.versus, "pooled": [*self.pooled], "blind": self.blind}
        return summary | {key: value for key, value in optional.items() if value}

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each measure, with its `value` and its interval, `low` to `high`."""
        import pandas as pd  # slow to import

        estimates = {name: vars(self.estimate(name)) for name in self._measures}
        return pd.DataFrame.from_dict(estimates, orient="index").rename_axis("measure")

    @cached_property
    def _measures(self) -> dict[str, Floats]:
        return resampled_measures(self.protocol, self.counts)

    def _only(self, places: Sequence[int]) -> "Scores":
        """Return the scores of some of the sentences, without labels."""
        best = np.asarray(self.scored.best).reshape(-1, self.counts.shape[1])
        scored = ScoredSentences([self.scored.keys[place] for place in places])
        scored.best.extend(best[places].ravel().tolist())
        scored.labels_per_sentence = [0] * len(places)
        no_labels = np.empty(0, np.bool)
        return Scores(self.protocol, self.counts[places], scored, no_labels, self.signature)


def warn_if_few(sentences: int) -> None:
    if sentences < FEWEST_SENTENCES:
        log.warning(
            "a test needs %d sentences and this one has %d, so there is no verdict: p is 1",
            FEWEST_SENTENCES,
            sentences,
        )


def _paired(difference: Difference, sentences: int) -> PairedTest:
    return {
        "difference": difference.value,
        "interval": difference.interval,
        "p_value": difference.p_value,
        "sentences": sentences,
    }
