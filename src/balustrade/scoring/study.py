"""All that the workflow measures of one system, as records for the tables."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from balustrade.attention.pool import Pool
from balustrade.files import StrPath, read_json
from balustrade.induction.extraction import Extractor
from balustrade.scoring.cases import Case, Cases
from balustrade.scoring.evaluation import Scorer
from balustrade.scoring.patterns import Patterns
from balustrade.scoring.scores import Scores
from balustrade.scoring.selection import SearchSettings, find_heads, own_f1

Record = dict[str, Any]


@dataclass(frozen=True)
class Study:
    pool: Pool
    reference: StrPath
    reference_name: str
    max_length: int
    threads: int

    @classmethod
    @contextmanager
    def open(cls, files: Any, max_length: int, threads: int) -> Iterator[Self]:
        """`files` has the system's `dumps`, its `references`, and the record `about` those."""
        with Pool(files.dumps) as pool:
            yield cls(pool, files.references, read_json(files.about)["name"], max_length, threads)

    def cases(self, protocol: str) -> Cases:
        return Cases(self.pool, self.reference, protocol, self.max_length)

    def scores(
        self,
        protocols: Sequence[str],
        methods: Sequence[str],
        controls: Sequence[str],
        layer_means: bool,
    ) -> Iterator[Record]:
        """With all heads: each method, each method under each control, and each baseline."""
        for protocol in protocols:
            scorer, cases = self._prepare(protocol)
            extractors = [
                self._all_heads(protocol, method, layer_means, control)
                for control in (None, *controls)
                for method in methods
            ]
            for each, own in scorer.tested(cases, extractors).items():
                if isinstance(each, Extractor):
                    about: Record = {"method": each.method, "control": each.control}
                    summary = own.summary(details=not each.control)
                else:
                    about, summary = {"method": "baseline", "baseline": each}, own.summary()
                yield {"protocol": protocol, **summary, **about}

    def heldout(
        self, protocols: Sequence[str], methods: Sequence[str], settings: SearchSettings
    ) -> Iterator[Record]:
        """Head addition for each method, scored on the sentences that took no part in it."""
        for protocol in protocols:
            scorer, tuning, rest = self._split(protocol, settings)
            if not rest:
                continue
            everything = [Extractor.checked(self.pool, protocol, method) for method in methods]
            chosen = [find_heads(scorer, tuning, each, "add", settings)[0] for each in everything]
            scores = scorer.tested(rest, chosen)
            for each in chosen:
                yield {
                    "protocol": protocol,
                    "method": each.method,
                    "objective": settings.objective_under(protocol),
                    "heads": self.pool.head_names(each.heads),
                    "selected_on": len(tuning),
                    **scores[each].summary(),
                }

    def gains(self, direction: str, settings: SearchSettings, layer_means: bool) -> Record:
        """The paper's selection beside all heads, on the same sentences (for Table 3)."""
        scorer, tuning, rest = self._split("paper", settings)
        chosen, curve = find_heads(scorer, tuning, Extractor(), direction, settings)
        everything = self._all_heads("paper", "balusters", layer_means)
        parts = [scorer.score(part, [chosen, everything]) for part in (tuning, rest) if part]
        overall = {each: Scores.joined([part[each] for part in parts]) for each in parts[0]}

        def compare(scores: dict[Any, Scores]) -> Record:
            pair = {"selected": scores[chosen], "all_heads": scores[everything]}
            summaries = {name: each.summary(details=False) for name, each in pair.items()}
            return summaries | {
                f"{name}_gain": scores[chosen].against(scores[everything], name)
                for name in ("precision", "recall", "f1")
            }

        return {
            "heads": self.pool.head_names(chosen.heads),
            "objective": settings.objective_under("paper"),
            "layers": self.pool.dumps[0].layers,
            "overall": compare(overall),
            "selected_on": compare(parts[0]),
            "heldout": compare(parts[1]) if rest else None,
            "curve": curve,
        }

    def heads(self) -> Record:
        """Each head's patterns, class and own F1, and the patterns of all heads together."""
        scorer, cases = self._prepare("paper")
        patterns = Patterns.of_dump(self.pool.dumps[0])
        return {"heads": patterns.heads(own_f1(scorer, list(cases))), "overall": patterns.overall()}

    def _prepare(self, protocol: str) -> tuple[Scorer, Cases]:
        scorer = Scorer(self.pool, protocol, self.reference_name, self.threads)
        return scorer, self.cases(protocol)

    def _split(
        self, protocol: str, settings: SearchSettings
    ) -> tuple[Scorer, list[Case], list[Case]]:
        scorer, cases = self._prepare(protocol)
        scored = list(cases)
        return scorer, scored[: settings.sentences], scored[settings.sentences :]

    def _all_heads(
        self, protocol: str, method: str, layer_means: bool, control: str | None = None
    ) -> Extractor:
        """Layer means go only with the paper's method and protocol."""
        means = layer_means and (protocol, method) == ("paper", "balusters")
        return Extractor.checked(self.pool, protocol, method, None, means, control)
