"""What the rules are written with: paths, settings and resources, as functions of wildcards.

The variants of a sweep share jobs. Two jobs of a rule are equal if their inputs and their `params`
are, and then the first variant that has the job keeps its files for all. `Plan.shared` finds them.
"""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import reduce
from itertools import product
from operator import getitem
from pathlib import Path
from typing import Any, Self, TypeVar

from balustrade.pipeline.config import Config
from balustrade.pipeline.pretrained import Location, model_size
from balustrade.pipeline.resources import Need, Sizes
from balustrade.pipeline.stamps import NOW, Job, Stamp
from balustrade.pipeline.variants import Pretrained, Variant, own_folder

log = logging.getLogger(__name__)

Value = TypeVar("Value")
# A function of a job's wildcards, as Snakemake takes it for an input or a parameter.
PerJob = Callable[[Any], Value]


class Wildcards(dict[str, str]):
    """Stands in for Snakemake's class of this name, to ask a rule about another variant's job."""

    __getattr__ = dict.__getitem__


@dataclass(frozen=True)
class Unstamped:
    """A parameter that says only where or how a job runs, so that changing it reruns nothing."""

    value: PerJob[object]

    # Snakemake itself does not track a function that takes `output`.
    def __call__(self, wildcards: Any, output: object) -> object:
        return self.value(wildcards)


def one_of(names: Iterable[str]) -> str:
    """Return the constraint for a wildcard that has one of these values."""
    listed = list(dict.fromkeys(names))
    return f"(?:{'|'.join(map(re.escape, listed))})" if listed else "(?!)"


@dataclass(frozen=True)
class Site:
    """What a cluster's profile says under `default-resources`."""

    gpu_partition: str | None = None
    gpu_gres: str | None = None
    max_runtime: int | None = None

    @classmethod
    def of_workflow(cls, workflow: Any) -> Self:
        """Read the settings from Snakemake's `workflow`.

        Snakemake has no public way to ask for them. Should its private one change, the run goes on
        without them.
        """
        no_job = {"input": [], "attempt": 1, "threads": 1, "rulename": "", "async_run": None}
        try:
            defaults = workflow.resource_settings.default_resources or {}
            given = {field.name for field in fields(cls)} & set(defaults.keys())
            return cls(**{name: defaults[name].evaluate(None, **no_job).value for name in given})
        except (AttributeError, TypeError):
            log.warning(
                "this Snakemake does not show the profile's gpu_partition, gpu_gres and "
                "max_runtime, so they are ignored. Ask for those under `set-resources`."
            )
            return cls()

    def asks_for_gpu(self, device: str) -> bool:
        """Tell whether jobs ask for a GPU. The machine that plans the run cannot see the nodes."""
        return device in ("cuda", "spread") or (device == "auto" and self.gpu_partition is not None)

    def resources(self, need: Callable[[Any], Need], gpu: bool = False) -> dict[str, object]:
        """Return a rule's resources. `need` is a function of the job's wildcards."""

        def runtime(wildcards: object, attempt: int) -> int:
            minutes = need(wildcards).minutes(attempt)
            return min(minutes, self.max_runtime or minutes)

        resources: dict[str, object] = {
            "mem_mb": lambda wildcards, attempt: need(wildcards).mem_mb(attempt),
            "runtime": runtime,
        }
        if gpu:
            resources |= {"gres": self.gpu_gres} if self.gpu_gres else {"gpu": 1}
            if self.gpu_partition:
                resources["slurm_partition"] = self.gpu_partition
        return resources


class _Rule:
    """What one of Snakemake's rules declares.

    Every parameter is a setting, but for the `Unstamped` ones and these two:
    `users_files` are the user's own files that the job reads. They are no inputs, since Snakemake
    would go by their dates, and take braces in their paths for wildcards.
    `stamp_code=False` says that a change in the code must not run the job again.
    """

    def __init__(self, rule: Any) -> None:
        self.name, self.outputs, self.log = rule.name, list(rule.output), rule.log[0]
        self.inputs = {name: each for name, each in rule.input.items() if callable(each)}
        self.settings = {n: each for n, each in rule.params.items() if type(each) is not Unstamped}
        self.users_files = self.settings.pop("users_files", ())
        self.script = rule.script if self.settings.pop("stamp_code", True) else None
        self._jobs: dict[object, Job] = {}

    def job(self, wildcards: Wildcards) -> Job:
        """Return a job. A KeyError means that its variant has no such language, system or model."""
        if (key := frozenset(wildcards.items())) not in self._jobs:
            self._jobs[key] = Job(
                {name: each(wildcards) for name, each in self.inputs.items()},
                {name: _evaluate(each, wildcards) for name, each in self.settings.items()},
                tuple(_evaluate(self.users_files, wildcards)),
            )
        return self._jobs[key]


class Plan:
    """The variants of a run, and the functions that their rules call."""

    def __init__(self, configs: Mapping[str, Config], site: Site) -> None:
        self.variants = [Variant(name, config) for name, config in configs.items()]
        self.base = self.variants[0]
        self._by_subfolder = {each.subfolder: each for each in self.variants}
        self._site = site
        self._gpu = any(site.asks_for_gpu(config.device) for config in configs.values())
        self._sizes = {each: Sizes(each.config, self._gpu) for each in self.variants}
        self.small_dumps = all(each.small_dumps for each in self._sizes.values())
        self._rules: list[_Rule] = []
        self._found: dict[tuple[Variant, str], str] = {}
        self._stamps: dict[str, tuple[str, Stamp]] = {}

    def variant_of(self, wildcards: Any) -> Variant:
        return self._by_subfolder[wildcards.variant]

    def any_of(self, names: Callable[[Variant], Iterable[str]]) -> str:
        """Return the constraint for a wildcard, from the values that it has in each variant."""
        return one_of(name for variant in self.variants for name in names(variant))

    def grouped(
        self, setting: Callable[[Config], list[Value]]
    ) -> Iterator[tuple[str, list[Value], str]]:
        """Yield each value of a setting that decides a rule's outputs, and so needs its own rule.

        Each comes with a suffix for the rule's name, and with the constraint for `variant`.
        """
        groups: dict[tuple[Value, ...], list[str]] = {}
        for variant in self.variants:
            groups.setdefault(tuple(setting(variant.config)), []).append(variant.subfolder)
        for number, (value, subfolders) in enumerate(groups.items(), 1):
            yield "" if number == 1 else f"_{number}", list(value), one_of(subfolders)

    def setting(self, key: str) -> PerJob[object]:
        """Return the value of a key such as `extraction.max_length` in each job's variant."""
        path = key.split(".")
        reduce(getitem, path, self.base.values)  # a wrong key must fail now, and not in a job
        return lambda wildcards: reduce(getitem, path, self.variant_of(wildcards).values)

    def settings(self, *keys: str) -> dict[str, PerJob[object]]:
        """Return a parameter for each key, named after the key's last part."""
        return {key.rpartition(".")[2]: self.setting(key) for key in keys}

    def own(self, pattern: str, **values: object) -> str | PerJob[object]:
        """Return a path in the folder of the job's own variant. `values` are as for `shared`."""
        if not values:
            return f"{self.base.folder}{{variant}}/{pattern}"
        return self._paths(lambda variant, path: f"{variant.folder}/{path}", pattern, True, values)

    def shared(self, pattern: str, when: object = True, **values: object) -> PerJob[object]:
        """Return an input that another job makes, in the first variant that has that job.

        The pattern is filled in with the job's wildcards and the `values`. A list of values gives
        a list of paths. None gives an empty list, and so does a false `when`. `when` and each of
        the `values` may be a function of the wildcards.
        """
        return self._paths(self.find, pattern, when, values)

    def _paths(
        self,
        locate: Callable[[Variant, str], str],
        pattern: str,
        when: object,
        values: Mapping[str, object],
    ) -> PerJob[object]:
        def paths(wildcards: Any) -> str | list[str]:
            if not _evaluate(when, wildcards):
                return []
            given = dict(wildcards.items())
            given |= {name: _evaluate(each, wildcards) for name, each in values.items()}
            choices = [[v] if isinstance(v, str) else v or [] for v in given.values()]
            filled = (
                pattern.format_map(dict(zip(given, c, strict=True))) for c in product(*choices)
            )
            found = [locate(self.variant_of(wildcards), path) for path in filled]
            return found[0] if all(isinstance(each, str) for each in given.values()) else found

        return paths

    def find(self, variant: Variant, path: str) -> str:
        """Return the whole path of a variant's result, which an earlier variant may be keeping."""
        if (variant, path) not in self._found:
            self._found[variant, path] = f"{self._keeper(variant, path).folder}/{path}"
        return self._found[variant, path]

    def _keeper(self, variant: Variant, path: str) -> Variant:
        if variant is self.base:
            return variant
        whole = f"{variant.folder}/{path}"
        matches = ((rule, output.match(whole)) for rule in self._rules for output in rule.outputs)
        for rule, match in (each for each in matches if each[1]):
            job = rule.job(Wildcards(match.groupdict()))
            for other in self.variants:
                try:
                    if rule.job(Wildcards(match.groupdict(), variant=other.subfolder)) == job:
                        return other
                except KeyError:
                    continue
        return variant

    def locate(self, variant: Variant, model: Pretrained, part: str = "pretrained") -> Location:
        """Return where a model is, or with the part `tokeniser`, the tokeniser that it names."""
        name = str(model.tokeniser) if part == "tokeniser" else model.model
        if own := own_folder(name):
            return Location(str(own), None)
        owner, models = model.name, variant.pretrained
        if part == "tokeniser" and owner not in models:  # a model's steps share it
            owner = next(key for key, each in models.items() if model in each.at_each_step())
        return Location(name, self.find(variant, f"downloads/{part}.{owner}.json"))

    def needs(
        self, estimate: Callable[..., Need], *arguments: PerJob[object], gpu: bool = False
    ) -> dict[str, object]:
        """Return a rule's resources. With `gpu` it asks for one, if the site and the config do."""

        def need(wildcards: Any) -> Need:
            return estimate(self.sizes(wildcards), *(each(wildcards) for each in arguments))

        return self._site.resources(need, gpu and self._gpu)

    def threads(self, estimate: Callable[[Sizes], Need]) -> PerJob[int]:
        return lambda wildcards: estimate(self.sizes(wildcards)).threads

    def sizes(self, wildcards: Any) -> Sizes:
        """Return the sizes for a job: those of its own system, if it has one.

        Snakemake asks again just before it starts a job, and by then a model has been fetched.
        """
        variant = self.variant_of(wildcards)
        if wildcards.get("system") is None:
            return self._sizes[variant]
        system = variant.system(wildcards.language, wildcards.system)
        if not system.pretrained:
            return self._sizes[variant].of_system([])
        members = (variant.system(system.language, name) for name in system.dumps)
        models = [variant.pretrained[each.model] for each in members]
        sizes = [model_size(self.locate(variant, each)) for each in models]
        return self._sizes[variant].of_system(sizes, models[0].precision)

    def add_rule(self, rule: Any, scripts: Path, ancient: Callable[[str], str]) -> None:
        """Let `shared` find a rule's outputs, and give the rule the input `now` and its `stamp`.

        `ancient` is Snakemake's function. A rule with no inputs and no settings gets no stamp.
        """
        declared = _Rule(rule)
        self._rules.append(declared)
        script = scripts / Path(declared.script).name if declared.script else None

        def stamp(wildcards: Any) -> Stamp:
            own = Wildcards(wildcards.items())
            if (log := str(declared.log.apply_wildcards(own))) not in self._stamps:
                self._stamps[log] = declared.name, Stamp.of(log, declared.job(own), script)
            return self._stamps[log][1]

        if declared.inputs or declared.settings:
            rule.set_input(now=lambda wildcards: ancient(NOW) if stamp(wildcards).holds() else NOW)
            rule.set_params(stamp=stamp)

    def after_touching(self) -> str:
        """Say what `--touch` could not do. Only a job that has run writes a stamp."""
        outdated = dict.fromkeys(rule for rule, stamp in self._stamps.values() if not stamp.holds())
        if not outdated:
            return "The results have new dates, and count as made."
        return (
            "--touch only renews dates. It cannot make a result count as made from other settings, "
            "code or files, so jobs of these rules will still run, with all that follows: "
            f"{', '.join(outdated)}."
        )


def _evaluate(value: object, wildcards: Any) -> Any:
    return value(wildcards) if callable(value) else value
