"""Turns what a user wrote into checked configs. Each complaint names its key."""

import difflib
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from balustrade.config.checks import problems_between_keys
from balustrade.config.keys import Config
from balustrade.config.values import Section
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath

log = logging.getLogger(__name__)

BASE = "base"
"""What a sweep calls the config itself."""


def load_configs(given: Mapping[str, Any], defaults_file: StrPath) -> dict[str, Config]:
    """Return the config as `BASE`, and then each variant of its sweep."""
    written = _merged(read_defaults(defaults_file), given)
    configs = {BASE: _checked(written, "the config")}
    for name, changes in configs[BASE].sweep.items():
        if changes is None:  # it takes back a variant of an earlier file
            continue
        if name == BASE:
            raise _wrong("the config", [f"`sweep.{BASE}`: the config itself has that name"])
        if fixed := [key for key in ("name", "sweep") if key in changes]:
            raise _wrong("the config", [f"`sweep.{name}.{fixed[0]}`: a variant cannot change it"])
        configs[name] = _checked(_merged(written, changes) | {"sweep": {}}, f"`sweep.{name}`")
    return configs


def read_defaults(file: StrPath) -> dict[str, Any]:
    """Read config/config.yaml. It repeats the defaults, unless the user has edited it."""
    return _merged(Config().model_dump(), yaml.safe_load(Path(file).read_bytes()) or {})


def schema() -> str:
    """Return the JSON Schema of the config, as workflow/schemas/config.schema.yaml has it."""
    heading = "# For editors. `make format` writes it from src/balustrade/config/keys.py.\n"
    return heading + yaml.safe_dump(
        Config.model_json_schema(), sort_keys=False, default_flow_style=None, width=100
    )


def _merged(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Merge mappings key by key, and replace all else whole, as Snakemake does among its files."""
    merged = dict(below)
    for key, value in above.items():
        both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merged(merged[key], value) if both else value
    return merged


def _checked(written: Mapping[str, Any], title: str) -> Config:
    try:
        config = Config.model_validate(written)
    except ValidationError as error:
        raise _wrong(title, [*map(_explain, error.errors())]) from None
    if problems := list(problems_between_keys(config)):
        raise _wrong(title, problems)
    for key in "snapshots", "extra_seeds":
        if getattr(config, key) and not config.translators:
            log.warning("in %s, `%s` does nothing, since `translators` is false", title, key)
    return config


def _wrong(title: str, problems: Sequence[str]) -> BalustradeError:
    listed = "".join(f"\n  {problem}" for problem in dict.fromkeys(problems))
    return BalustradeError(f"{title} is wrong:{listed}\nconfig/README.md lists every key.")


def _explain(error: ErrorDetails) -> str:
    path, value = [str(part) for part in error["loc"] if part != "[key]"], error["input"]
    key = f"`{'.'.join(path)}`"
    if error["type"] == "extra_forbidden":
        known = list(_section_at(path[:-1]).model_fields)
        close = difflib.get_close_matches(path[-1], known, n=1)
        advice = f"did you mean `{close[0]}`?" if close else f"choose from {', '.join(known)}"
        return f"{key} is not a key: {advice}"
    if error["type"] == "missing":
        return f"{key} is missing"
    if error["type"] == "string_type" and isinstance(value, bool):
        return f"{key} has {value}, since YAML reads a bare no, yes, on or off so: put it in quotes"
    if error["type"] == "string_type" and not isinstance(value, list | Mapping | None):
        return f"{key} has {value}, which YAML does not read as text: put it in quotes"
    if error["type"] in ("model_type", "dict_type"):
        return f"{key} has {value!r}, but must be a mapping of keys to values"
    if error["type"] == "value_error":
        return f"{key} has {value!r}, but {error['ctx']['error']}"
    # pydantic's own messages start with "Input should", "List should" and the like.
    _, should, demand = error["msg"].partition("should")
    return f"{key} has {value!r}, but must{demand}" if should else f"{key}: {error['msg']}"


def _section_at(path: Sequence[str]) -> type[Section]:
    """Return the section that a path leads to. Languages, pairs and indices lead no further."""
    section: type[Section] = Config
    for key in path:
        if key in section.model_fields:
            section = next(_sections_in(section.model_fields[key].annotation))
    return section


def _sections_in(annotation: object) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for inner in get_args(annotation):
        yield from _sections_in(inner)
