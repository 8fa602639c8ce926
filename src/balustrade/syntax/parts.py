"""The parts that a treebank's makers have divided it into: train, dev and test."""

import re
from collections.abc import Iterable

TRAIN, DEV, TEST = PARTS = "train", "dev", "test"
_SPELLINGS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["dev", "devel", "development", "valid", "validation"], DEV),
    TEST: TEST,
}


def part_named(path: str) -> str | None:
    """Return `train` for `en_ewt-ud-train.conllu` or `train/01.mrg`. The last such word counts."""
    words = reversed(re.findall("[a-z]+", path.lower()))
    return next((_SPELLINGS[word] for word in words if word in _SPELLINGS), None)


def heldout_part(parts: Iterable[str | None]) -> str | None:
    """Return the part to score on, or None unless there is both that and a part to fit on."""
    found = set(parts)
    return next((part for part in (TEST, DEV) if {TRAIN, part} <= found), None)
