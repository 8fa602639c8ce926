"""The systems that a config asks for, and what is measured of each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from typing import Any

Config = Mapping[str, Any]

UNTRAINED = "rand.init"


@dataclass(frozen=True)
class Run:
    """One training, or a snapshot of it."""

    source: str
    target: str
    seed: int
    percent: int = 100

    @property
    def pair(self) -> str:
        return f"{self.source}-{self.target}"


@dataclass(frozen=True)
class Pretrained:
    """One entry under `pretrained`. config/README.md explains each key."""

    model: str
    name: str
    prefix: str
    languages: tuple[str, ...]

    @property
    def folder(self) -> Path | None:
        """If the model is the user's own, and not on the hub."""
        path = Path(self.model).expanduser()
        return path if path.is_dir() else None

    def own_files(self) -> list[Path]:
        return sorted(filter(Path.is_file, self.folder.glob("[!.]*"))) if self.folder else []


@dataclass(frozen=True)
class System:
    """What reads one language. Its `role` is `main`, `untrained`, `seed` or `snapshot`."""

    language: str
    name: str
    role: str
    family: str
    """The main system that it is a variant of."""
    untrained: str
    dumps: tuple[str, ...]
    percent: int = 100

    @property
    def pooled(self) -> bool:
        return len(self.dumps) > 1

    def about(self) -> dict[str, object]:
        fields = {key: value for key, value in vars(self).items() if key not in ("name", "dumps")}
        return {**fields, "system": self.name}


def trainings(config: Config) -> dict[str, Run]:
    seeds = {"": config["seed"]} | {f".seed{seed}": seed for seed in config["extra_seeds"]}
    return {
        f"{source}-{target}{suffix}": Run(source, target, seed)
        for source, target in permutations(config["languages"] * config["translators"], 2)
        for suffix, seed in seeds.items()
    }


def snapshot_name(training: str, percent: int) -> str:
    return f"{training}.at{percent}"


def translators(config: Config) -> dict[str, Run]:
    """Each training's snapshots, and its end."""
    found = {}
    for name, run in trainings(config).items():
        for percent in sorted(config["snapshots"]):
            found[snapshot_name(name, percent)] = replace(run, percent=percent)
        found[name] = run
    return found


def pretrained_models(config: Config) -> list[Pretrained]:
    entries: Iterator[Any] = (
        {"model": e} if isinstance(e, str) else e for e in config["pretrained"]
    )
    return [
        Pretrained(
            entry["model"],
            entry.get("name") or Path(entry["model"]).name,
            entry.get("prefix", ""),
            tuple(entry.get("languages", config["languages"])),
        )
        for entry in entries
    ]


def systems(config: Config, language: str) -> Iterator[System]:
    if config["translators"]:
        yield System(language, UNTRAINED, "untrained", UNTRAINED, UNTRAINED, (UNTRAINED,))
    for name, run in translators(config).items():
        if run.source == language:
            role = "main" if name == run.pair else "snapshot" if run.percent < 100 else "seed"
            yield System(language, name, role, run.pair, UNTRAINED, (name,), run.percent)
    models = {
        each.name: [each.name] for each in pretrained_models(config) if language in each.languages
    }
    pools = {name: pool for name, pool in config["pools"].items() if pool and {*pool} <= {*models}}
    for name, members in (models | pools).items():
        twin, twins = f"{name}.{UNTRAINED}", tuple(f"{each}.{UNTRAINED}" for each in members)
        yield System(language, twin, "untrained", name, twin, twins)
        yield System(language, name, "main", name, twin, tuple(members))


def plan(config: Config, system: System) -> dict[str, list[str]]:
    """The system's `protocols`, `methods` and `controls`. The paper's own are always among them."""
    if config["extraction"]["hardened"]:
        return {"protocols": ["paper"], "methods": ["balusters"], "controls": []}
    analysis = config["analysis"]
    protocols = dict.fromkeys(["paper", *analysis["protocols"]])
    # Random attention is the same for all of a family, so its untrained member carries it.
    controls = {"main": ["mirrored"], "untrained": ["random"]}.get(system.role, [])
    return {
        # Pooled models have different subwords.
        "protocols": [each for each in protocols if not (system.pooled and each == "paper")],
        "methods": [*dict.fromkeys(["balusters", *analysis["methods"]])],
        "controls": controls,
    }
