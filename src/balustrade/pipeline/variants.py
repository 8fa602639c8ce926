"""What a config asks for: its translators, pretrained models, systems and reference trees."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from balustrade.corpus.catalogue import DATASETS, NLTK_PREFIX, WITH_ARCS
from balustrade.pipeline.config import Config, ReferenceEntry, StepEntry
from balustrade.study.rivals import TWINS
from balustrade.study.subjects import Role, System
from balustrade.treebanks.reading import treebank_files
from balustrade.treebanks.stanza_index import INDEX, read_index, stanza_code

# What a sweep calls the config itself.
BASE = "base"
UNTRAINED = "rand.init"
# Other languages get Stanza's dependency parser, unless the config says otherwise.
CONSTITUENCY_LANGUAGES = ("en", "de")


class Variant:
    """The config itself, or one variant of its sweep, with all that it asks for."""

    def __init__(self, name: str, config: Config) -> None:
        self.name, self.config, self.values = name, config, config.model_dump()
        self.subfolder = "" if name == BASE else f"/sweep/{name}"
        """The value of the rules' wildcard `variant`."""
        self.folder = f"results/{config.name}{self.subfolder}"
        self.translators = translators(config)
        self.trainings = {name: p for name, p in self.translators.items() if name == p.training}
        self.pretrained = {each.name: each for each in pretrained_models(config)}
        self.references = reference_sources(config)
        self.systems = [each for language in self.references for each in systems(config, language)]
        self._by_name = {(each.language, each.name): each for each in self.systems}

    def system(self, language: str, name: str) -> System:
        return self._by_name[language, name]

    def seeds(self) -> dict[str, int]:
        """Return the seed of the split, of the untrained translator and of each training."""
        trained = {name: plan.seed for name, plan in self.trainings.items()}
        return {"split": self.config.seed, UNTRAINED: self.config.seed, **trained}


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
        """The first step. It gives the subwords and the untrained model, whatever steps follow."""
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
    """Yield the systems that read a language. Each trained one is followed by its `TWINS`."""
    for system in _models(config, language):
        yield system
        probed = system.pretrained or config.fitting.translators
        if system.trained and probed and not config.extraction.hardened:
            yield from map(system.twin, TWINS)


def _models(config: Config, language: str) -> Iterator[System]:
    """Yield the translators, the pretrained models and the pools, each after its untrained one."""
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


def fitted_protocols(config: Config) -> list[str]:
    """Return `fitting.protocols`, and those of `analysis.protocols` that score arcs."""
    if config.extraction.hardened:
        return []
    asked = [each.name for each in config.analysis.protocols if each.arcs]
    return list(dict.fromkeys([*config.fitting.protocols, *asked]))


@dataclass(frozen=True)
class ReferenceSource:
    """One language's entry under `references`."""

    language: str
    entry: ReferenceEntry

    @property
    def dataset(self) -> str | None:
        """The name in the catalogue, for a treebank that is downloaded."""
        path = self.entry.path
        if self.entry.source == "treebank" and path and path.startswith(NLTK_PREFIX):
            return path.removeprefix(NLTK_PREFIX)
        return None

    @property
    def encoding(self) -> str:
        return self.entry.encoding or "utf-8"

    @property
    def stanza_parser(self) -> str:
        constituency = self.language.partition("_")[0] in CONSTITUENCY_LANGUAGES
        return self.entry.parser or ("constituency" if constituency else "dependency")

    @property
    def models_folder(self) -> str | None:
        return str(Path(self.entry.models).expanduser()) if self.entry.models else None

    def own_files(self) -> list[str]:
        """Return the user's files that the trees depend on."""
        if self.entry.source == "treebank" and self.entry.path and not self.dataset:
            return [*map(str, treebank_files(self.entry.path))]
        if self.entry.source == "stanza" and self.models_folder:
            folder = Path(self.models_folder)
            if not (folder / INDEX).is_file():
                return [str(folder / INDEX)]
            code = stanza_code(read_index(folder), self.language)
            return [*map(str, [folder / INDEX, *sorted(folder.glob(f"{code}/*/*.pt"))])]
        return []

    def naming(self) -> dict[str, str]:
        """Return the trees' `name` and `kind` for the tables, as far as the config gives them."""
        entry = self.entry
        treebank = DATASETS[self.dataset].title if self.dataset else entry.path
        name = entry.name or {"treebank": treebank, "command": entry.command}.get(entry.source)
        return {key: value for key, value in (("name", name), ("kind", entry.kind)) if value}


def reference_sources(config: Config) -> dict[str, ReferenceSource]:
    """Return the source for each language that has reference trees. An empty entry has none."""
    entries = {language: config.references.get(language) for language in config.languages}
    return {
        language: ReferenceSource(language, entry)
        for language, entry in entries.items()
        if entry and entry.model_fields_set
    }


def arc_sources(config: Config) -> dict[str, ReferenceSource]:
    """Return the treebanks under `masking.arcs`, which serve the cuts alone."""
    return {
        language: ReferenceSource(language, ReferenceEntry(path=path))
        for language, path in config.masking.arcs.items()
        if path
    }


def corpus_files(config: Config) -> list[dict[str, str]]:
    return [
        {language: str(Path(path).expanduser()) for language, path in group.items()}
        for group in config.corpus.files
    ]


def cut_source(config: Config, language: str) -> ReferenceSource:
    """Return the trees whose arcs are cut: those under `masking.arcs`, or else the reference.

    If that is a treebank of phrases from NLTK, its dependency version is taken instead.
    """
    source = arc_sources(config).get(language) or reference_sources(config)[language]
    if source.dataset in WITH_ARCS:
        path = NLTK_PREFIX + WITH_ARCS[source.dataset]
        return ReferenceSource(language, ReferenceEntry(path=path))
    return source
