"""A trained translator: its folder of weights and subword models, and greedy decoding."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from balustrade.corpus.subwords import BOS, EOS, PAD, UNK, VERSION_ID, EncodedSentences, Subwords
from balustrade.corpus.tokenise import Truecaser, recase
from balustrade.nmt.batches import MAX_EVALUATION_LENGTH, sorted_batches
from balustrade.nmt.checkpoints import load_tensors, save_tensors
from balustrade.nmt.model import Transformer
from balustrade.nmt.settings import LATER_ARCHITECTURE, Architecture
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, atomic

log = logging.getLogger(__name__)

FORMAT = "balustrade-model"
VERSION = 3
# Version 3 only adds the truecasers. Without them, earlier releases can read the translator too.
VERSION_WITHOUT_TRUECASERS = 2
WEIGHTS, SUBWORDS, TARGET_SUBWORDS = "model.pt", "subwords.model", "target.model"

BATCH_TOKENS = 8192
NEVER_WRITTEN = [PAD, UNK, BOS, VERSION_ID]


@dataclass(frozen=True)
class Translator:
    """A Transformer with its vocabularies and truecasers, as a model folder stores them."""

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


def translate(
    model: Transformer, sentences: EncodedSentences, max_length: int = MAX_EVALUATION_LENGTH
) -> list[list[int]]:
    """Translate each sentence. One that is empty or over `max_length` gets an empty translation."""
    model.eval()
    translations: dict[int, list[int]] = {}
    if too_long := int((sentences.lengths > max_length).sum()):
        log.warning("%d sentences are over %d subwords, and were left empty", too_long, max_length)
    for batch in sorted_batches(sentences.lengths, BATCH_TOKENS, max_length):
        source = model.to_device(sentences.padded(batch))
        translations.update(zip(batch.tolist(), _greedy(model, source), strict=True))
    return [
        translations.get(i, []) if length > 1 else [] for i, length in enumerate(sentences.lengths)
    ]


@torch.inference_mode()
def _greedy(model: Transformer, source: Tensor) -> list[list[int]]:
    """Return each row's translation, without EOS. A sentence leaves the batch when it ends."""
    limits = length_limit((source != PAD).sum(dim=1))
    output = source.new_full((len(source), int(limits.max()) + 1), EOS)
    state = model.start_decoding(source)
    rows = torch.arange(len(source), device=source.device)
    latest = source.new_full((len(source),), BOS)
    while len(rows):
        logits = model.logits(model.decode(latest[:, None], state)[:, 0])
        logits[:, NEVER_WRITTEN] = -math.inf
        latest = logits.argmax(dim=1)
        output[rows, state.position - 1] = latest
        going = (latest != EOS) & (state.position < limits[rows])
        if not going.all():
            rows, latest = rows[going], latest[going]
            state.keep(going)
    return [row[: row.index(EOS)] for row in output.tolist()]


def length_limit(source_length: Tensor) -> Tensor:
    """Return the number of subwords after which an unfinished translation is stopped."""
    return 2 * source_length + 10
