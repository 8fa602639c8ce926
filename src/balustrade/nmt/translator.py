"""A translator as it is stored: a folder with its weights and its subword model."""

import pickle
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch

from balustrade.corpus.subwords import Subwords
from balustrade.errors import BalustradeError, check_version
from balustrade.files import StrPath, atomic
from balustrade.nmt.model import Transformer
from balustrade.nmt.settings import Architecture

FORMAT = "balustrade-model"
VERSION = 1
WEIGHTS, SUBWORDS = "model.pt", "subwords.model"


@dataclass(frozen=True)
class Translator:
    model: Transformer
    subwords: Subwords
    about: dict[str, Any]
    """Its seed and, if it was trained, its languages and recipe."""

    def save(self, folder: StrPath) -> None:
        contents = {
            "format": FORMAT,
            "version": VERSION,
            "architecture": asdict(self.model.shape),
            "about": self.about,
            "weights": self.model.state_dict(),
        }
        with atomic(folder) as temporary:
            temporary.mkdir()
            torch.save(contents, temporary / WEIGHTS)
            self.subwords.save(temporary / SUBWORDS)

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        contents = load_tensors(Path(folder, WEIGHTS), FORMAT, VERSION)
        subwords = Subwords.load(Path(folder, SUBWORDS))
        model = Transformer(Architecture(**contents["architecture"]), len(subwords))
        try:
            model.load_state_dict(contents["weights"])
        except RuntimeError:
            raise BalustradeError(f"{folder}: {WEIGHTS} does not fit {SUBWORDS}") from None
        return cls(model.eval(), subwords, contents["about"])


def load_tensors(path: Path, format_: str, version: int) -> dict[str, Any]:
    """Read one of our torch files, which hold tensors and plain values and nothing to unpickle."""
    if not path.is_file():
        raise BalustradeError(f"{path}: no such file")
    try:
        contents = torch.load(path, map_location="cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, ValueError, KeyError, pickle.UnpicklingError):
        contents = None
    if not isinstance(contents, dict) or contents.get("format") != format_:
        raise BalustradeError(f"{path}: is damaged, or is no {format_} file")
    check_version(path, contents["version"], version)
    return contents
