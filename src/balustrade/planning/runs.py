"""A config and the variants of its sweep, each with a folder, and the jobs that they share.

A stage is a function that describes one job of a run: its input files and its settings. Two runs
whose jobs are equal would get equal results, so the first of them does the job for both.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from balustrade.config import systems
from balustrade.config.keys import Config
from balustrade.config.loading import BASE
from balustrade.config.sources import reference_sources
from balustrade.planning.sizes import Sizes
from balustrade.study.subjects import System


@dataclass(frozen=True)
class Job:
    inputs: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    settings: Mapping[str, object] = field(default_factory=dict)
    """All else that decides the result."""
    users_files: Sequence[str] = ()
    """The user's own files that it reads. Snakemake is not told of them: it would go by their
    dates, and take braces in their paths for wildcards. Their checksums are in the job's stamp."""
    code: str | None = ""
    """The script whose code decides the result, if it has not the stage's name. None for none."""

    def input_paths(self) -> list[str]:
        groups = ([each] if isinstance(each, str) else each for each in self.inputs.values())
        return [path for group in groups for path in group]


# It takes a run, and the rule's wildcards by keyword. It raises a KeyError if the run has no such
# language, system or model.
Stage = Callable[..., Job]


class Run:
    def __init__(self, name: str, config: Config, everyone: Sequence["Run"], gpu: bool) -> None:
        """`everyone` has all the runs, this one included. `gpu` says whether jobs ask for one."""
        self.name, self.config, self.everyone = name, config, everyone
        self.variant = "" if name == BASE else f"/sweep/{name}"
        """The value of the rules' wildcard `variant`."""
        self.folder = f"results/{config.name}{self.variant}"
        self.sizes = Sizes(config, gpu)
        self.translators = systems.translators(config)
        self.trainings = {name: p for name, p in self.translators.items() if name == p.training}
        self.pretrained = {each.name: each for each in systems.pretrained_models(config)}
        self.references = reference_sources(config)
        self.systems = [
            s for language in self.references for s in systems.systems(config, language)
        ]
        self._systems_by_name = {(each.language, each.name): each for each in self.systems}
        self._jobs: dict[object, Job] = {}

    def system(self, language: str, name: str) -> System:
        return self._systems_by_name[language, name]

    def job(self, stage: Stage, **wildcards: str) -> Job:
        key = stage, frozenset(wildcards.items())
        if key not in self._jobs:
            self._jobs[key] = stage(self, **wildcards)
        return self._jobs[key]

    def folder_of(self, stage: Stage, **wildcards: str) -> str:
        """Return the folder that holds this job's outputs: that of the first run with the job."""
        job = self.job(stage, **wildcards)
        return next(run.folder for run in self.everyone if run._has(job, stage, wildcards))

    def _has(self, job: Job, stage: Stage, wildcards: Mapping[str, str]) -> bool:
        try:
            return self.job(stage, **wildcards) == job
        except KeyError:
            return False


def plan_runs(configs: Mapping[str, Config], gpu: bool) -> list[Run]:
    runs: list[Run] = []
    runs += (Run(name, config, runs, gpu) for name, config in configs.items())
    return runs
