"""Reads numbers, booleans and null that reach a config as text.

Snakemake's `--config` leaves all that is inside a mapping or a list as text, and so does YAML with
a number such as 3e-4.
"""

import re
from collections.abc import Collection, Mapping
from typing import Any

from jsonschema.protocols import Validator

_WORDS = {"null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9]+")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")

Place = tuple[str | int, ...]


def with_scalars(config: Mapping[str, Any], validator: Validator) -> dict[str, Any]:
    """Text stays text where the schema would refuse what it spells, as in `name: "2019"`."""
    errors = validator.iter_errors(_read(config, (), ()))
    refused = {tuple(e.absolute_path) for e in errors if e.validator in ("type", "enum")}
    return dict(_read(config, (), refused))


def _read(value: Any, place: Place, refused: Collection[Place]) -> Any:
    if isinstance(value, Mapping):
        return {key: _read(each, (*place, key), refused) for key, each in value.items()}
    if isinstance(value, list):
        return [_read(each, (*place, index), refused) for index, each in enumerate(value)]
    if not isinstance(value, str) or place in refused:
        return value
    if _NUMBER.fullmatch(value):
        return int(value) if _INTEGER.fullmatch(value) else float(value)
    return _WORDS.get(value.lower(), value)
