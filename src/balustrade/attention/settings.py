"""How a model is to be run, and what a dump or a fitted parser records of it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import PurePath
from typing import Literal, Self, get_args

from pydantic import TypeAdapter

from balustrade.support.errors import check_choice

Precision = Literal["float32", "bfloat16", "float16"]


@dataclass(frozen=True)
class ModelSettings:
    """Each field means what the option of `attend` with its name does."""

    model: str = ""
    revision: str | None = None
    tokeniser: str | None = None
    prefix: str = ""
    language: str | None = None
    sink: bool = False
    """Whether a causal model first reads an attention sink. Older dumps and parsers had none."""
    untrained: int | None = None
    precision: str = "float32"
    context_free: bool = False
    as_written: bool = False

    def __post_init__(self) -> None:
        check_choice("precision", self.precision, get_args(Precision))


@dataclass(frozen=True)
class Identity(ModelSettings):
    """The model that some attention came from. An earlier or imported dump says less."""

    name: str = ""
    weights: str | None = None
    """A hash of the weight matrices."""
    parameters: str | None = None
    """A hash of all that reads text, with the biases and norms."""
    vocabulary: str | None = None
    """A hash of the tokeniser."""
    strip_punctuation: bool = False
    layers: tuple[int, ...] = ()
    """The numbers of the layers that attend."""
    per_layer: int = 0

    @classmethod
    def of(cls, origin: Mapping[str, object], layers: tuple[int, ...], per_layer: int) -> Self:
        known = {field.name: origin[field.name] for field in fields(cls) if field.name in origin}
        if origin.get("kind") == "translator":  # its `precision` is that of its training
            known.pop("precision", None)
        return TypeAdapter(cls).validate_python(known | {"layers": layers, "per_layer": per_layer})

    @property
    def title(self) -> str:
        name = self.name or PurePath(self.model).name or "unnamed"
        name += "" if self.untrained is None else f", untrained {self.untrained}"
        return name + (", context-free" if self.context_free else "")

    def __str__(self) -> str:
        return f"{self.title}#{self.weights}" if self.weights else self.title

    @property
    def reading(self) -> dict[str, str]:
        """How the model read the sentences, in the words of a signature."""
        return {
            "sink": "yes" if self.sink else "no",
            "spacing": "as written" if self.as_written else "between words",
            "prefix": repr(self.prefix.strip()) if self.prefix.strip() else "none",
            "precision": self.precision,
        }

    def difference(self, other: "Identity", other_weights: bool = False) -> str | None:
        """Say how the other model differs, as far as both tell. `other_weights` allows those."""
        if (self.layers, self.per_layer) != (other.layers, other.per_layer):
            return "its layers or heads differ"
        if self.context_free != other.context_free:
            return "only one of them is a context-free twin"
        if self.vocabulary and other.vocabulary and self.vocabulary != other.vocabulary:
            return "its tokeniser differs"
        if self.prefix.strip() != other.prefix.strip():
            return f"its `prefix` is {other.prefix!r}, and not {self.prefix!r}"
        if not (other_weights or self.has_weights_of(other)):
            return "its weights differ. To try the parser all the same, give `--other-weights`"
        return None

    def has_weights_of(self, other: "Identity") -> bool:
        """Compare the best hash that both have, and else the names."""
        if self.parameters and other.parameters:
            return self.parameters == other.parameters
        if self.weights and other.weights:
            return self.weights == other.weights
        return (self.name, self.untrained) == (other.name, other.untrained)
