"""Finds the keys under `masking` and `comparisons` that do not fit the rest of the config."""

from collections.abc import Iterator
from pathlib import Path

from balustrade.config.cut_sources import cut_problems
from balustrade.config.keys import Config
from balustrade.config.sources import reference_sources
from balustrade.config.systems import pretrained_models, systems
from balustrade.interventions.material import pair_files
from balustrade.support.errors import BalustradeError


def masking_problems(config: Config) -> Iterator[str]:
    if config.masking.systems:
        yield from _systems(config)
        yield from _pairs(config)
    yield from _cuts(config)


def _systems(config: Config) -> Iterator[str]:
    scored = (each for language in reference_sources(config) for each in systems(config, language))
    known = dict.fromkeys(s.name for s in scored if s.trained and not s.pooled)
    names = [entry.name for entry in config.masking.systems]
    for entry in config.masking.systems:
        name = entry.name
        if name not in known:
            yield f"`masking.systems` has {name!r}: choose from {', '.join(known)}"
        if names.count(name) > 1:
            yield f"`masking.systems` has {name!r} twice"
        if entry.heads and entry.parser:
            yield f"`masking.systems`: give {name} either `heads` or a `parser`"
        if entry.parser and not Path(entry.parser).expanduser().is_file():
            yield f"`masking.systems`: {entry.parser}: no such file"


def _pairs(config: Config) -> Iterator[str]:
    for language, path in config.masking.pairs.items():
        if path is None:
            continue
        if language not in config.languages:
            yield f"`masking.pairs.{language}` is for none of `languages`"
        try:
            pair_files(path)
        except BalustradeError as error:
            yield f"`masking.pairs.{language}`: {error}"


def _cuts(config: Config) -> Iterator[str]:
    models = [each.name for each in pretrained_models(config)]
    for name in config.masking.cuts:
        if name not in models:
            yield f"`masking.cuts` has {name!r}, which is not the name of one of `pretrained`"
    yield from cut_problems(config)


def comparison_problems(config: Config) -> Iterator[str]:
    if not config.comparisons:
        return
    languages: dict[str, set[str]] = {}
    for language in reference_sources(config):
        for system in systems(config, language):
            languages.setdefault(system.name, set()).add(language)
    for place, pair in enumerate(config.comparisons):
        a, b = pair
        if unknown := [name for name in pair if name not in languages]:
            yield f"`comparisons` has {unknown[0]!r}: choose from {', '.join(languages)}"
        elif not languages[a] & languages[b]:
            yield f"`comparisons`: {a} and {b} read no language in common"
        elif pair in config.comparisons[:place]:
            yield f"`comparisons` has [{a}, {b}] twice"
