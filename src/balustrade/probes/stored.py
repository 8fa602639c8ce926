"""Writes and reads a fitted parser's JSON file. docs/formats.md describes it."""

import json
from base64 import b64decode, b64encode
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
from pydantic import Field, FiniteFloat, NonNegativeInt, TypeAdapter, ValidationError

from balustrade.attention.settings import Identity
from balustrade.induction.controls import CONTROLS
from balustrade.induction.protocols import BUILT_IN
from balustrade.probes.kinds import FittedProtocol
from balustrade.probes.linear import Labeller, Matrix
from balustrade.probes.parser import FEATURES, AttentionParser, FittedOn, FittedParser
from balustrade.probes.states import FLAGS, OUTPUTS, StateProbe, words_read
from balustrade.support.errors import BalustradeError, check_version, first_line
from balustrade.support.files import StrPath, write_lines
from balustrade.support.text import read_lines

FORMAT, VERSION = "balustrade parser", 4
# Far past any fitted weight, and small enough that no score overflows float32.
_Weight = Annotated[FiniteFloat, Field(gt=-1e20, lt=1e20)]
# The same for a linear map, whose outputs are multiplied by each other.
_LARGEST = 1e9
_Relation = Annotated[str, Field(pattern=r"^[^\t\r\n]*$")]


@dataclass(frozen=True)
class _Labels:
    root: _Relation
    relations: Annotated[tuple[_Relation, ...], Field(min_length=1)]
    weights: list[str]


@dataclass(frozen=True)
class _Record:
    format: str
    version: int
    kind: str
    protocol: FittedProtocol
    models: tuple[Identity, ...]
    fitted_on: FittedOn
    weights: dict[str, list[_Weight]] = field(default_factory=dict)
    """On attention: each feature's weight for each head."""
    control: str | None = None
    layer: NonNegativeInt | None = None
    projection: list[str] = field(default_factory=list)
    """On states or embeddings: the map from a word's inputs to its outputs."""
    labels: _Labels | None = None


def write_parser(path: StrPath, parser: FittedParser) -> None:
    record: dict[str, object] = {
        "format": FORMAT,
        "version": VERSION,
        "kind": parser.kind,
        "protocol": parser.protocol.name,
        "on": parser.on,
        "models": [vars(model) for model in parser.models],
        "fitted_on": vars(parser.fitted_on),
    }
    if isinstance(parser, AttentionParser):
        rows = zip(FEATURES[parser.protocol].names, parser.weights, strict=True)
        # `str` gives the fewest digits that lead back to the same float32.
        weights = {name: [float(str(weight)) for weight in row] for name, row in rows}
        record |= {"control": parser.control, "weights": weights}
    else:
        record |= {"layer": parser.layer, "projection": _packed(parser.weights)}
    if labeller := parser.labeller:
        record["labels"] = vars(labeller) | {"weights": _packed(labeller.weights)}
    # A whole map on one line could pass the limit on a line's length.
    lines = ",\n".join(
        f' "{key}": {json.dumps(value, indent=2 if key in ("projection", "labels") else None)}'
        for key, value in record.items()
    )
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
    parser = _on_attention(record) if record.layer is None else _on_states(record, record.layer)
    if (labels := record.labels) is None:
        return parser
    weights = _unpacked(labels.weights, len(labels.relations))
    if not parser.protocol.arcs or len(weights) - 1 != parser.label_width:
        raise ValueError("the weights of its labels do not fit its inputs")
    return replace(parser, labeller=Labeller(labels.root, labels.relations, weights))


def _on_attention(record: _Record) -> FittedParser:
    protocol = BUILT_IN[record.protocol]
    names = FEATURES[protocol].names
    heads = sum(len(model.layers) * model.per_layer for model in record.models)
    lengths = {name: len(row) for name, row in record.weights.items()}
    if not heads or lengths != dict.fromkeys(names, heads):
        raise ValueError("it has not one weight for each feature and head")
    if record.control not in (None, *CONTROLS):
        raise ValueError(f"it names an unknown control, {record.control!r}")
    weights = np.array([record.weights[name] for name in names], np.float32)
    return AttentionParser(
        protocol, record.models, weights, record.fitted_on, control=record.control
    )


def _on_states(record: _Record, layer: int) -> FittedParser:
    protocol, weights = BUILT_IN[record.protocol], _unpacked(record.projection, OUTPUTS)
    inputs = len(weights) - 1 - FLAGS
    if len(record.models) != 1 or inputs < 1 or inputs % len(words_read(protocol)):
        raise ValueError("its projection does not fit one model's states")
    return StateProbe(protocol, record.models, weights, record.fitted_on, layer=layer)


def _packed(weights: Matrix) -> list[str]:
    """Return each output's weights, as little-endian float32 in Base64."""
    return [b64encode(column.astype("<f4").tobytes()).decode() for column in weights.T]


def _unpacked(columns: list[str], outputs: int) -> Matrix:
    found = [np.frombuffer(b64decode(column, validate=True), "<f4") for column in columns]
    if len(found) != outputs or len({len(column) for column in found}) != 1:
        raise ValueError(f"it has not {outputs} equally long lists of weights")
    weights = np.stack(found, axis=1)
    if not (np.abs(weights) < _LARGEST).all():  # a NaN fails too
        raise ValueError("it has weights that are NaN, or far too large")
    return weights
