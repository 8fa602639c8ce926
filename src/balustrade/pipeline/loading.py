"""Turns what a user wrote into checked configs, and writes the files that list every key."""

import difflib
import logging
import os
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from balustrade.pipeline.checks import problems_between_keys
from balustrade.pipeline.config import Config
from balustrade.pipeline.values import Section
from balustrade.pipeline.variants import BASE
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath

log = logging.getLogger(__name__)

# The jobs on a cluster read the config again, and must decide as the start of the run did.
_HAS_ENCODER = "BALUSTRADE_DEMO_ENCODER"
TIMEOUT_SECONDS = 10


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
    heading = "# For editors. `make format` writes it from src/balustrade/pipeline/config.py.\n"
    return heading + yaml.safe_dump(
        Config.model_json_schema(), sort_keys=False, default_flow_style=None, width=100
    )


def commented_yaml(section: Section, indent: str = "") -> Iterator[str]:
    """Yield the lines of a config file that has every key, each under its description."""
    for key, value in section.model_dump().items():
        if not indent:
            yield ""
        description = " ".join(str(type(section).model_fields[key].description).split())
        comment = f"{indent}# "
        yield from textwrap.wrap(
            description, 100, initial_indent=comment, subsequent_indent=comment
        )
        if isinstance(inner := getattr(section, key), Section):
            yield f"{key}:"
            yield from commented_yaml(inner, "  ")
        else:
            style = None if isinstance(value, dict | list) else False
            text = yaml.safe_dump(
                {key: value}, default_flow_style=style, sort_keys=False, width=200
            )
            yield textwrap.indent(text.rstrip(), indent)


def generated_files() -> dict[str, str]:
    """Return the text of each file in the repository that is made from the config's classes."""
    heading = "# The defaults of every config. `make format` writes this file."
    defaults = "\n".join([heading, *commented_yaml(Config()), ""])
    return {"config/config.yaml": defaults, "workflow/schemas/config.schema.yaml": schema()}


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


def demo_config(preset: StrPath, defaults_file: StrPath) -> dict[str, Any]:
    """Return the config of a run that was given none. Without the hub, it has no pretrained model.

    An edited `defaults_file` is the user's own config, which the preset must not overrule.
    """
    if read_defaults(defaults_file) != Config().model_dump():
        log.warning("config/config.yaml has been edited, so config/demo.yaml is not laid over it")
        return {}
    config: dict[str, Any] = yaml.safe_load(Path(preset).read_bytes())
    model = config["pretrained"][0]["model"]
    if _HAS_ENCODER not in os.environ:
        os.environ[_HAS_ENCODER] = "yes" if _is_available(model) else "no"
    if os.environ[_HAS_ENCODER] == "no":
        log.warning("the demo goes on without %s, since the hub cannot be reached", model)
        del config["pretrained"]
    return config


def _is_available(model: str) -> bool:
    import huggingface_hub as hub  # slow to import

    if isinstance(hub.try_to_load_from_cache(model, "model.safetensors"), str):
        return True
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(model, "config.json"), timeout=TIMEOUT_SECONDS)
    except Exception:  # the hub's errors share no base class
        return False
    return True


if __name__ == "__main__":
    for name, text in generated_files().items():
        Path(name).write_text(text, encoding="utf-8")
