"""A translator as it is stored: a folder with its weights and its subword models."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import torch

from balustrade.corpus.subwords import Subwords
from balustrade.corpus.truecase import Truecaser, recase
from balustrade.errors import BalustradeError
from balustrade.files import StrPath, atomic
from balustrade.nmt.model import Transformer
from balustrade.nmt.settings import LATER_ARCHITECTURE, Architecture
from balustrade.nmt.tensor_files import load_tensors, save_tensors

FORMAT = "balustrade-model"
VERSION = 3
# Version 3 only adds the truecasers. Without them, earlier releases can read the translator too.
VERSION_WITHOUT_TRUECASERS = 2
WEIGHTS, SUBWORDS, TARGET_SUBWORDS = "model.pt", "subwords.model", "target.model"


@dataclass(frozen=True)
class Translator:
    model: Transformer
    subwords: Subwords
    about: dict[str, Any]
    """Its seed and, if it was trained, its languages and recipe."""
    target_subwords: Subwords | None = None
    """The decoder's vocabulary, if it has its own."""
    truecasers: Mapping[str, Truecaser] = field(default_factory=dict)
    """One for each of its languages, if its text was truecased."""

    def truecase(self, words: Sequence[str], language: str | None) -> Sequence[str]:
        """Return a sentence's words in the case that the translator was trained on."""
        if not self.truecasers:
            return words
        if language is None or language not in self.truecasers:
            raise BalustradeError(
                f"this translator truecases its text: give the `language`, "
                f"one of {', '.join(self.truecasers)}"
            )
        return self.truecasers[language](words)

    def decode(self, ids: Sequence[int]) -> str:
        """Return the words that the decoder's ids spell, with spaces between them."""
        text = (self.target_subwords or self.subwords).decode(ids)
        return " ".join(recase(text.split())) if self.truecasers else text

    def save(self, folder: StrPath) -> None:
        contents = {
            "architecture": asdict(self.model.shape),
            "about": self.about,
            "weights": self.model.state_dict(),
        }
        version = VERSION if self.truecasers else VERSION_WITHOUT_TRUECASERS
        if self.truecasers:
            contents["truecasers"] = {k: " ".join(v.forms) for k, v in self.truecasers.items()}
        with atomic(folder) as temporary:
            temporary.mkdir()
            save_tensors(temporary / WEIGHTS, FORMAT, version, contents)
            self.subwords.save(temporary / SUBWORDS)
            if self.target_subwords:
                self.target_subwords.save(temporary / TARGET_SUBWORDS)

    @classmethod
    def load(cls, folder: StrPath, device: torch.device | str = "cpu") -> Self:
        contents = load_tensors(Path(folder, WEIGHTS), FORMAT, VERSION)
        subwords = Subwords.load(Path(folder, SUBWORDS))
        target = None
        if "target_embedding.weight" in contents["weights"]:
            target = Subwords.load(Path(folder, TARGET_SUBWORDS))
        shape = Architecture(**LATER_ARCHITECTURE | contents["architecture"])
        model = Transformer(shape, len(subwords), len(target) if target else None)
        try:
            model.load_state_dict(contents["weights"])
        except RuntimeError:
            raise BalustradeError(f"{folder}: {WEIGHTS} does not fit its subwords") from None
        truecasers = {k: Truecaser(v.split()) for k, v in contents.get("truecasers", {}).items()}
        return cls(model.to(device).eval(), subwords, contents["about"], target, truecasers)
