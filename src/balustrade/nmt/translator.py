"""A translator as it is stored: a folder with its weights and its subword model."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch

from balustrade.corpus.subwords import Subwords
from balustrade.errors import BalustradeError
from balustrade.files import StrPath, atomic
from balustrade.nmt.model import Transformer
from balustrade.nmt.settings import Architecture
from balustrade.nmt.tensor_files import load_tensors, save_tensors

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
            "architecture": asdict(self.model.shape),
            "about": self.about,
            "weights": self.model.state_dict(),
        }
        with atomic(folder) as temporary:
            temporary.mkdir()
            save_tensors(temporary / WEIGHTS, FORMAT, VERSION, contents)
            self.subwords.save(temporary / SUBWORDS)

    @classmethod
    def load(cls, folder: StrPath, device: torch.device | str = "cpu") -> Self:
        contents = load_tensors(Path(folder, WEIGHTS), FORMAT, VERSION)
        subwords = Subwords.load(Path(folder, SUBWORDS))
        model = Transformer(Architecture(**contents["architecture"]), len(subwords))
        try:
            model.load_state_dict(contents["weights"])
        except RuntimeError:
            raise BalustradeError(f"{folder}: {WEIGHTS} does not fit {SUBWORDS}") from None
        return cls(model.to(device).eval(), subwords, contents["about"])
