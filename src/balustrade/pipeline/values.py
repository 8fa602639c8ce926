"""The kinds of value that a config holds.

Snakemake's `--config` leaves all that is inside a mapping or a list as text, and so does YAML with
a number such as 3e-4. So each kind that is no text also takes the text that spells it.
"""

import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from balustrade.attention import heads
from balustrade.induction.methods import Method, find_method
from balustrade.induction.protocols import Protocol, find_protocol
from balustrade.support.errors import BalustradeError

Item = TypeVar("Item")

_INTEGER = re.compile(r"[-+]?[0-9]+")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def among(choices: Iterable[str]) -> AfterValidator:
    """Return a check for a name that stands in one of the library's lists."""

    def check(name: str) -> str:
        if name not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return name

    return AfterValidator(check)


class Section(BaseModel):
    """A mapping with known keys. The docstring under a key is its description for users."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def _number(value: object) -> object:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if _INTEGER.fullmatch(value) else float(value)
    return value


def _as_written(value: object, check: ValidatorFunctionWrapHandler) -> object:
    """Check a number, but leave 2 a whole number: a checkpoint's key tells it from 2.0."""
    number = _number(value)
    check(number)
    return number


def _flag(value: object) -> object:
    if isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    return value


def _null(value: object) -> object:
    return None if isinstance(value, str) and value.lower() == "null" else value


def _distinct(values: list[Item]) -> list[Item]:
    if len(set(values)) < len(values):
        raise ValueError("must not repeat a value")
    return values


def _numbers_as_text(value: object) -> object:
    return str(value) if type(value) in (int, float) else value


def _matching(pattern: str, description: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"must be {description}")
        return text

    return AfterValidator(check)


def _named(find: Callable[[str], object]) -> PlainValidator:
    """Return a validator that turns a name into its method or protocol."""

    def check(name: Any) -> object:
        if not isinstance(name, str):
            raise ValueError("must be a name")
        try:
            return find(name)
        except BalustradeError as error:
            raise ValueError(f"that cannot be used: {error}") from None

    return PlainValidator(check, json_schema_input_type=str)


_WHOLE, _REAL = BeforeValidator(_number), WrapValidator(_as_written)
_BY_NAME = PlainSerializer(lambda value: value.name, return_type=str)

OrNull = Annotated[Item | None, BeforeValidator(_null)]
Distinct = Annotated[list[Item], AfterValidator(_distinct)]

Flag = Annotated[bool, Field(strict=True), BeforeValidator(_flag)]
Count = Annotated[int, Field(strict=True, ge=1), _WHOLE]
Steps = Annotated[int, Field(strict=True, ge=0), _WHOLE]
Length = Annotated[int, Field(strict=True, ge=2), _WHOLE]
Percent = Annotated[int, Field(strict=True, ge=1, le=99), _WHOLE]
Seed = Annotated[int, Field(strict=True, ge=0, le=2**32 - 1), _WHOLE]
# The 256 bytes and the special pieces, with room for an alphabet.
VocabularySize = Annotated[int, Field(strict=True, ge=280), _WHOLE]
Positive = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False), _REAL]
Fraction = Annotated[float, Field(strict=True, ge=0, lt=1), _REAL]

NAME = r"\w[\w .+-]*"
Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, _matching(NAME, "a name of letters, digits, spaces and . + - _")]
VariantName = Annotated[Name, BeforeValidator(_numbers_as_text)]
Language = Annotated[
    str, _matching(r"[a-z]{2,3}(_[A-Za-z0-9]+)?", "a language code such as en, deu or pt_BR")
]
Languages = Annotated[Distinct[Language], Field(min_length=1)]
Address = Annotated[str, _matching(r"https?://.*", "an http or https address")]
Checksum = Annotated[str, _matching(r"[0-9a-f]{64}", "64 hex digits")]
HeadName = Annotated[str, _matching(heads.PATTERN, "a head such as L1H2, or a layer such as L3")]
NamedMethod = Annotated[Method, _named(find_method), _BY_NAME]
NamedProtocol = Annotated[Protocol, _named(find_protocol), _BY_NAME]
