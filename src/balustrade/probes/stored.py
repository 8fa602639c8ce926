"""Writes and reads a fitted parser's JSON file. docs/formats.md describes it."""

import json
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

from balustrade.attention.settings import Identity
from balustrade.induction.controls import CONTROLS
from balustrade.induction.protocols import BUILT_IN
from balustrade.probes.kinds import FittedProtocol
from balustrade.probes.parser import FEATURES, FittedOn, FittedParser
from balustrade.support.errors import BalustradeError, check_version, first_line
from balustrade.support.files import StrPath, write_lines
from balustrade.support.text import read_lines

FORMAT, VERSION = "balustrade parser", 3
# Far past any fitted weight, and small enough that no score overflows float32.
_Weight = Annotated[FiniteFloat, Field(gt=-1e20, lt=1e20)]


@dataclass(frozen=True)
class _Record:
    format: str
    version: int
    kind: str
    protocol: FittedProtocol
    models: tuple[Identity, ...]
    fitted_on: FittedOn
    weights: dict[str, list[_Weight]]
    """Each feature's weight for each head."""
    control: str | None = None
    """Version 1 has none."""


def write_parser(path: StrPath, parser: FittedParser) -> None:
    names = FEATURES[parser.protocol].names
    record = {
        "format": FORMAT,
        "version": VERSION,
        "kind": parser.kind,
        "protocol": parser.protocol.name,
        "models": [vars(model) for model in parser.models],
        "fitted_on": vars(parser.fitted_on),
        "control": parser.control,
        # `str` gives the fewest digits that lead back to the same float32.
        "weights": {
            name: [float(str(weight)) for weight in row]
            for name, row in zip(names, parser.weights, strict=True)
        },
    }
    lines = ",\n".join(f' "{key}": {json.dumps(value)}' for key, value in record.items())
    write_lines(path, ["{", lines, "}"])


def read_parser(path: StrPath) -> FittedParser:
    try:
        found = json.loads("\n".join(read_lines(path)))
        if not isinstance(found, dict) or found.get("format") != FORMAT:
            raise ValueError("it is JSON of another kind")
        check_version(path, found.get("version"), VERSION)
        return _parser(TypeAdapter(_Record).validate_python(found))
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"`{'.'.join(map(str, problem['loc']))}`: {problem['msg']}"
    except (ValueError, RecursionError) as error:
        cause = first_line(error)
    raise BalustradeError(f"{path}: is no whole parser ({cause}). Make one with `balustrade fit`.")


def _parser(record: _Record) -> FittedParser:
    protocol = BUILT_IN[record.protocol]
    names = FEATURES[protocol].names
    heads = sum(len(model.layers) * model.per_layer for model in record.models)
    if not heads or {k: len(row) for k, row in record.weights.items()} != dict.fromkeys(
        names, heads
    ):
        raise ValueError("it has not one weight for each feature and head")
    if record.control not in (None, *CONTROLS):
        raise ValueError(f"it names an unknown control, {record.control!r}")
    weights = np.array([record.weights[name] for name in names], np.float32)
    return FittedParser(protocol, record.models, weights, record.fitted_on, record.control)
