"""What the rules ask about their jobs. Each answer is a function of a job's wildcards."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from balustrade.config.keys import Config
from balustrade.config.systems import Pretrained
from balustrade.planning.runs import Job, Run, Stage, plan_runs
from balustrade.planning.site import Site
from balustrade.planning.sizes import Need, Sizes
from balustrade.planning.stamps import Stamp, stamp_file
from balustrade.stages.trees import sizes_for

Value = TypeVar("Value")


def one_of(names: Iterable[str]) -> str:
    """Return a wildcard's constraint."""
    listed = list(dict.fromkeys(names))
    return f"(?:{'|'.join(map(re.escape, listed))})" if listed else "(?!)"


class Plan:
    def __init__(self, configs: Mapping[str, Config], site: Site, scripts: Path) -> None:
        self._site, self._scripts = site, scripts
        self._stamps: dict[Path, Stamp] = {}
        self._gpu = any(site.asks_for_gpu(config.device) for config in configs.values())
        self.runs = plan_runs(configs, self._gpu)
        self.base = self.runs[0]
        self._by_variant = {run.variant: run for run in self.runs}

    def pretrained_models(self) -> list[Pretrained]:
        """Return those of all the runs, each once."""
        models = [model for run in self.runs for model in run.pretrained.values()]
        return [model for place, model in enumerate(models) if model not in models[:place]]

    def any_of(self, names: Callable[[Run], Iterable[str]]) -> str:
        """Return the constraint for a wildcard, from the values that it has in each run."""
        return one_of(name for run in self.runs for name in names(run))

    def grouped(
        self, setting: Callable[[Config], list[Value]]
    ) -> Iterator[tuple[str, list[Value], str]]:
        """Yield each value of a setting that decides a rule's outputs, and so needs its own rule.

        Each comes with a suffix for the rule's name, and with the constraint for `variant`.
        """
        groups: dict[tuple[Value, ...], list[str]] = {}
        for run in self.runs:
            groups.setdefault(tuple(setting(run.config)), []).append(run.variant)
        for number, (value, variants) in enumerate(groups.items(), 1):
            yield "" if number == 1 else f"_{number}", list(value), one_of(variants)

    def job(self, stage: Stage, wildcards: Any) -> Job:
        own = dict(wildcards.items())
        return self._by_variant[own.pop("variant")].job(stage, **own)

    def stamp(self, stage: Stage, wildcards: Any) -> Stamp:
        own, job = dict(wildcards.items()), self.job(stage, wildcards)
        file = stamp_file(self._by_variant[own.pop("variant")].folder, stage.__name__, own)
        if file not in self._stamps:
            script = (
                None if job.code is None else self._scripts / f"{job.code or stage.__name__}.py"
            )
            settings = dict(job.inputs), dict(job.settings)
            self._stamps[file] = Stamp.of(file, settings, job.users_files, script)
        return self._stamps[file]

    def after_touching(self) -> str:
        """Say what `--touch` could not do. Only a job that has run writes a stamp."""
        outdated = [file for file, stamp in self._stamps.items() if not stamp.holds()]
        rules = ", ".join(dict.fromkeys(file.name.partition(".")[0] for file in outdated))
        if not rules:
            return "The results have new dates, and count as made."
        return (
            "--touch only renews dates. It cannot make a result count as made from other settings, "
            f"code or files, so jobs of these rules will still run, with all that follows: {rules}."
        )

    def params(self, stage: Stage) -> dict[str, Callable[[Any], object]]:
        return {
            "settings": lambda wildcards: dict(self.job(stage, wildcards).settings),
            "stamp": lambda wildcards: self.stamp(stage, wildcards),
        }

    def resources(self, need: Callable[[Sizes], Need], gpu: bool = False) -> dict[str, object]:
        """Return a rule's resources. With `gpu` it asks for one, if the site and the config do."""
        return self._site.resources(
            lambda wildcards: need(self._sizes(wildcards)), gpu and self._gpu
        )

    def training_resources(self) -> dict[str, object]:
        def need(wildcards: Any) -> Need:
            run = self._by_variant[wildcards.variant]
            plan = run.trainings[wildcards.training]
            return run.sizes.training(run.config.training.recipe(plan.pair, plan.seed))

        return self._site.resources(need, self._gpu)

    def threads(self, need: Callable[[Sizes], Need]) -> Callable[[Any], int]:
        return lambda wildcards: need(self._sizes(wildcards)).threads

    def _sizes(self, wildcards: Any) -> Sizes:
        return sizes_for(self._by_variant[wildcards.variant], dict(wildcards.items()))
