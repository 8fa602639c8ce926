"""What a score is of: a system, and a set of reference sentences."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["main", "untrained", "seed", "snapshot", "context-free"]
# A context-free twin's name is its model's with this ending.
CONTEXT_FREE = ".context-free"


@dataclass(frozen=True)
class System:
    """A model, or a pool of models, reading one language."""

    language: str
    name: str
    role: Role
    family: str
    """The main system that it is a variant of."""
    untrained: str
    """Its untrained twin, which has the same subwords."""
    dumps: tuple[str, ...]
    pretrained: bool
    percent: int = 100
    """Of its training."""
    limit: int | None = None
    """If set, it reads only the first so many of its language's sentences."""

    @property
    def pooled(self) -> bool:
        return len(self.dumps) > 1

    @property
    def trained(self) -> bool:
        """Whether it is a trained model as it is, and so no rival."""
        return self.role in ("main", "seed", "snapshot")

    @property
    def context_free(self) -> str:
        """The name of its context-free twin."""
        return self.name + CONTEXT_FREE

    @property
    def main_or_twin(self) -> bool:
        """Whether it is a main system or an untrained one, and no seed or snapshot."""
        return self.role in ("main", "untrained")


@dataclass(frozen=True)
class Skipped:
    failed_parse: int
    too_long: int
    in_training: int

    @property
    def total(self) -> int:
        return self.failed_parse + self.too_long + self.in_training


@dataclass(frozen=True)
class ReferenceSet:
    """The sentences on which a language's systems are scored, each up to its `limit`."""

    name: str
    kind: str
    """`annotated`, `parsed` or `projected`."""
    sentences: int
    skipped: Skipped
    stripped: bool
    """Whether punctuation was kept from the models."""
    in_corpus: float | None
    """The share of them that are from the part of the translators' corpus that was held out of
    training. None if there are no translators."""
