"""Scores a dump's trees, or a baseline's, against reference trees."""

import zlib
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import balustrade
from balustrade.attention.pool import Dumps, HeadNames, Pool
from balustrade.errors import BalustradeError, check_choice
from balustrade.files import StrPath
from balustrade.induction.baselines import BASELINES, baseline_spans
from balustrade.induction.extraction import Extractor, Reading
from balustrade.induction.leaves import PROTOCOLS
from balustrade.limits import MAX_LENGTH
from balustrade.scoring.cases import Case, Cases
from balustrade.scoring.scores import COLUMNS, Labels, Scores, count
from balustrade.threads import ordered_map

# An extractor, or the name of a baseline.
Contestant = Extractor | str

# A signature names more heads than these by their number and a hash.
NAMED_HEADS = 8
# A system beats a baseline if it is ahead, with a p-value below this.
LEVEL = 0.05


def evaluate(
    dump: Dumps,
    reference: StrPath,
    *,
    heads: HeadNames | None = None,
    baseline: str | None = None,
    method: str = "balusters",
    protocol: str = "paper",
    control: str | None = None,
    versus: bool = False,
    layer_means: bool = False,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Scores:
    """Score the trees of the named heads (all by default), or those of a baseline.

    `reference` has one tree for each of the dump's sentences. Failed parses, and sentences of
    more than `max_length` positions, are skipped and counted. With `versus`, the scores come with
    a paired test against the strongest baseline.
    """
    with Pool(dump) as pool:
        contestant: Contestant
        if baseline is None:
            contestant = Extractor.checked(pool, protocol, method, heads, layer_means, control)
        else:
            check_choice("protocol", protocol, PROTOCOLS)
            check_choice("baseline", baseline, BASELINES)
            if heads is not None or layer_means or control:
                raise BalustradeError(
                    "a baseline reads no attention: leave out heads, layer means and controls"
                )
            contestant = baseline
        cases = Cases(pool, reference, protocol, max_length, encoding)
        scorer = Scorer(pool, protocol, Path(reference).name, threads)
        scores = (scorer.tested if versus else scorer.score)(cases, [contestant])
        return replace(scores[contestant], skipped=cases.skipped)


def _versus(own: Scores, others: Mapping[Contestant, Scores]) -> dict[str, Any]:
    """A paired test of F1 against the baseline with the highest F1 on the same sentences.

    `beats` names all the baselines that the same test puts behind.
    """
    strongest = max(BASELINES, key=lambda name: others[name].f1)
    tests = {name: own.against(others[name]) for name in BASELINES}
    beaten = [name for name, t in tests.items() if t["difference"] > 0 and t["p_value"] < LEVEL]
    return {"baseline": strongest, "f1": others[strongest].f1, **tests[strongest], "beats": beaten}


@dataclass(frozen=True)
class Scorer:
    pool: Pool
    protocol: str
    reference: str
    """Its name, for the signature."""
    threads: int | None = None

    def score(
        self, cases: Iterable[Case], contestants: Iterable[Contestant]
    ) -> dict[Contestant, Scores]:
        """Score all contestants in one pass over the sentences."""
        tallies = {each: (array("i"), bytearray()) for each in contestants}
        reads = any(isinstance(each, Extractor) for each in tallies)

        def one(case: Case) -> tuple[Case, Sequence[Any]]:
            reading = Reading(self.pool, case.index, case.leaves) if reads else None
            trees = (
                reading.tree(each)
                if reading and isinstance(each, Extractor)
                else np.array(baseline_spans(str(each), case.leaves.word_of), np.int64)
                for each in tallies
            )
            return case, [count(case, tree.reshape(-1, 2), self.protocol) for tree in trees]

        labels, digest = Labels(), 0
        for case, results in ordered_map(one, cases, self.threads):
            labels.add(case)
            words = " ".join(case.leaves.tokens).encode(errors="replace")
            digest = zlib.crc32(words + case.reference.tobytes(), digest)
            for (counts, found), result in zip(tallies.values(), results, strict=True):
                counts.extend(result[0])
                found += result[1].tobytes()
        return {
            each: Scores(
                self.protocol,
                np.asarray(counts).reshape(-1, COLUMNS),
                labels,
                np.frombuffer(found, np.bool),
                self._signature(each, digest),
            )
            for each, (counts, found) in tallies.items()
        }

    def tested(
        self, cases: Iterable[Case], contestants: Sequence[Contestant]
    ) -> dict[Contestant, Scores]:
        """The contestants' scores, each with its test against the baselines, and then theirs."""
        scores = self.score(cases, [*contestants, *BASELINES])
        tests = {each: _versus(scores[each], scores) for each in contestants}
        return {each: replace(own, versus=tests.get(each)) for each, own in scores.items()}

    def _signature(self, contestant: Contestant, digest: int) -> str:
        """`digest` is a hash of the leaves and spans that were scored against."""
        method, heads, control = str(contestant), "none", None
        if isinstance(contestant, Extractor):
            method, control = contestant.method, contestant.control
            heads = f"all {len(self.pool.names)}" + " and layer means" * contestant.layer_means
            if chosen := contestant.heads:
                heads = ",".join(self.pool.head_names(sorted(chosen)))
                if len(chosen) > NAMED_HEADS:
                    heads = f"{len(chosen)}#{zlib.crc32(heads.encode()):08x}"
        fields = {
            "method": method,
            "protocol": self.protocol,
            "heads": heads,
            "control": control,
            "reference": f"{self.reference}#{digest:08x}",
            "punctuation": "stripped" if self.pool.stripped else "read",
            "version": balustrade.__version__,
        }
        return "|".join(f"{key}:{value}" for key, value in fields.items() if value)
