"""Finds the keys under `masking` that do not fit the rest of the config."""

from collections.abc import Iterator
from pathlib import Path

from balustrade.errors import BalustradeError
from balustrade.experiment.config import Config
from balustrade.experiment.sources import reference_sources
from balustrade.experiment.systems import systems
from balustrade.masking.material import pair_files


def masking_problems(config: Config) -> Iterator[str]:
    if config.masking.systems:
        yield from _systems(config)
        yield from _pairs(config)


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
