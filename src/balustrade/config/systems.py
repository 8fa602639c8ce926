"""The systems that a config asks for, and what is measured of each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from balustrade.config.keys import Config, StepEntry
from balustrade.induction.controls import CONTROLS
from balustrade.induction.methods import BALUSTERS, Method
from balustrade.induction.protocols import PAPER, Protocol
from balustrade.study.rivals import TWINS
from balustrade.study.subjects import Role, System

UNTRAINED = "rand.init"


@dataclass(frozen=True)
class TranslatorPlan:
    """A translator at the end of its training, or at a snapshot of it."""

    source: str
    target: str
    seed: int
    training: str
    """The name of the training that it comes from."""
    percent: int = 100

    @property
    def pair(self) -> str:
        return f"{self.source}-{self.target}"


@dataclass(frozen=True)
class Pretrained:
    """One entry under `pretrained`, with its defaults filled in."""

    model: str
    name: str
    prefix: str
    languages: tuple[str, ...]
    revision: str | None
    precision: str
    tokeniser: str | None
    tags: Mapping[str, str]
    sentences: int | None
    steps: Mapping[str, StepEntry]

    def step(self, name: str) -> "Pretrained":
        """Return the model as it was at one of its `steps`."""
        step = self.steps[name]
        model, name = step.model or self.model, f"{self.name}.{name}"
        return replace(self, model=model, name=name, revision=step.revision, steps={})

    def at_each_step(self) -> list["Pretrained"]:
        return [self.step(name) for name in self.steps]

    @property
    def first(self) -> "Pretrained":
        """What gives the subwords and the untrained twin. It stays as a training goes on."""
        return self.step(next(iter(self.steps))) if self.steps else self

    @property
    def folder(self) -> Path | None:
        return own_folder(self.model)

    def own_files(self) -> list[str]:
        """Return the user's files of the model and of its tokeniser."""
        folders = filter(None, [self.folder, own_folder(self.tokeniser or self.model)])
        paths = {path for each in folders for path in each.glob("[!.]*")}
        # A checkpoint's optimiser is twice the size of its model, and is never read.
        return sorted(str(path) for path in paths if path.is_file() and path.stem != "optimizer")


def own_folder(name: str) -> Path | None:
    """Return a model's or a tokeniser's folder if it is the user's own, and None on the hub."""
    path = Path(name).expanduser()
    return path if path.is_dir() else None


def snapshot_name(training: str, percent: int) -> str:
    return f"{training}.at{percent}"


def translators(config: Config) -> dict[str, TranslatorPlan]:
    """Return each training's snapshots and its end, by their names."""
    if not config.translators:
        return {}
    seeds = {"": config.seed} | {f".seed{seed}": seed for seed in config.extra_seeds}
    found = {}
    for source, target in permutations(config.languages, 2):
        for suffix, seed in seeds.items():
            end = TranslatorPlan(source, target, seed, f"{source}-{target}{suffix}")
            for percent in sorted(config.snapshots):
                found[snapshot_name(end.training, percent)] = replace(end, percent=percent)
            found[end.training] = end
    return found


def pretrained_models(config: Config) -> list[Pretrained]:
    return [
        Pretrained(
            entry.model,
            entry.name or Path(entry.model).name,
            entry.prefix,
            tuple(entry.languages or config.languages),
            entry.revision,
            entry.precision,
            entry.tokeniser,
            entry.tags,
            entry.sentences,
            entry.steps,
        )
        for entry in config.pretrained
    ]


def systems(config: Config, language: str) -> Iterator[System]:
    """Yield all that read the language. Each trained one has its `TWINS` after it."""
    for system in _models(config, language):
        yield system
        probed = system.pretrained or config.fitting.translators
        if system.trained and probed and not config.extraction.hardened:
            yield from map(system.twin, TWINS)


def _models(config: Config, language: str) -> Iterator[System]:
    """Yield each family after its untrained twin."""
    if config.translators:
        yield System(language, UNTRAINED, "untrained", UNTRAINED, UNTRAINED, (UNTRAINED,), False)
    for name, plan in translators(config).items():
        if plan.source == language:
            role = _role(name, plan)
            yield System(language, name, role, plan.pair, UNTRAINED, (name,), False, plan.percent)
    readers = {each.name: each for each in pretrained_models(config) if language in each.languages}
    families = {name: [name] for name in readers}
    families |= {
        name: pool for name, pool in config.pools.items() if pool and {*pool} <= {*readers}
    }
    for name, members in families.items():
        twin, twins = f"{name}.{UNTRAINED}", tuple(f"{each}.{UNTRAINED}" for each in members)
        limit = readers[members[0]].sentences  # a pool's models must have the same
        yield System(language, twin, "untrained", name, twin, twins, True, limit=limit)
        yield System(language, name, "main", name, twin, tuple(members), True, limit=limit)


def _role(name: str, plan: TranslatorPlan) -> Role:
    if plan.percent < 100:
        return "snapshot"
    return "main" if name == plan.pair else "seed"


def protocols_for(config: Config, system: System) -> list[Protocol]:
    """Return the system's protocols. The paper's is among them wherever it can be."""
    if config.extraction.hardened:
        return [PAPER]
    # Arcs have tables of their own, which go with the fitted parsers.
    protocols = dict.fromkeys(each for each in [PAPER, *config.analysis.protocols] if not each.arcs)
    # Pooled models have different subwords.
    return [each for each in protocols if not (system.pooled and each.subwords)]


def methods_for(config: Config) -> list[Method]:
    if config.extraction.hardened:
        return [BALUSTERS]
    return list(dict.fromkeys([BALUSTERS, *config.analysis.methods]))


def fitted_protocols(config: Config) -> list[str]:
    if config.extraction.hardened:
        return []
    asked = [each.name for each in config.analysis.protocols if each.arcs]
    return list(dict.fromkeys([*config.fitting.protocols, *asked]))


def has_series(config: Config) -> bool:
    """Tell whether some training is followed step by step."""
    probed = config.translators and config.fitting.translators
    snapshots = probed and config.snapshots and fitted_protocols(config)
    return bool(snapshots) or any(entry.steps for entry in config.pretrained)


def controls_for(config: Config, system: System) -> list[str]:
    if config.extraction.hardened or not system.main_or_twin:
        return []
    asked = (name for name in CONTROLS if name in config.analysis.controls)
    return [name for name in asked if CONTROLS[name].of_untrained == (system.role == "untrained")]
