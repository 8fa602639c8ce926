"""What a score is of: a system, and a set of reference sentences."""

from dataclasses import dataclass, replace

from balustrade.study.rivals import TWINS, UNTRAINED, RivalKind

# `main`, `seed`, `snapshot`, `untrained`, or the name of one of the `TWINS`.
Role = str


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
    """How much of its training it has had."""
    limit: int | None = None
    """If set, it reads only this many of its language's sentences, from the start."""

    @property
    def pooled(self) -> bool:
        return len(self.dumps) > 1

    @property
    def trained(self) -> bool:
        """Whether it is a trained model, and not a twin of one."""
        return self.role in ("main", "seed", "snapshot")

    def twin(self, kind: str) -> "System":
        """Return the system for one of the `TWINS` of this one."""
        dumps = tuple(f"{name}.{kind}" for name in self.dumps)
        return replace(self, name=f"{self.name}.{kind}", role=kind, dumps=dumps)

    def owner_of(self, rival: RivalKind) -> str:
        """Return the name of the system whose dump one of its rivals reads."""
        if rival.twin == UNTRAINED:
            return self.untrained
        return self.twin(rival.twin).name if rival.twin else self.name

    @property
    def model(self) -> str:
        """For a twin, the name of the system that it was made from. Otherwise its own name."""
        if self.role == "untrained":
            return self.family
        return self.name.removesuffix(f".{self.role}") if self.role in TWINS else self.name

    @property
    def main_or_twin(self) -> bool:
        """Whether it is a main system or an untrained one, and no seed or snapshot."""
        return self.role in ("main", "untrained")


@dataclass(frozen=True)
class Skipped:
    """How many of a treebank's sentences were left out, by the reason."""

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
    """Where the trees come from: `annotated`, `parsed`, or `projected` from arcs."""
    sentences: int
    skipped: Skipped
    stripped: bool
    """Whether punctuation was kept from the models."""
    in_corpus: float | None
    """The share of them that are from the part of the translators' corpus that was held out of
    training. None if there are no translators."""
