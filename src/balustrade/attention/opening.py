"""Opens a model of any kind, and has it read sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from pathlib import Path

import torch

from balustrade.attention.model import Model
from balustrade.attention.settings import ModelSettings
from balustrade.attention.source import Attention, Sentence
from balustrade.attention.translator import TranslatorModel
from balustrade.errors import BalustradeError
from balustrade.nmt.translator import SUBWORDS, WEIGHTS, Translator
from balustrade.syntax.reference import Reference


def load_model(settings: ModelSettings, device: torch.device) -> Model:
    """Load a translator's folder, or a Hugging Face name or folder."""
    path = Path(settings.model).expanduser()
    if (path / WEIGHTS).exists() or (path / SUBWORDS).exists():
        if settings.prefix or settings.untrained is not None:
            raise BalustradeError(
                f"{path}: a translator takes no prefix, and its untrained twin is rand.init"
            )
        if settings.revision or settings.tokeniser or settings.precision != "float32":
            raise BalustradeError(f"{path}: a translator takes no revision, tokeniser or precision")
        return TranslatorModel(Translator.load(path, device), str(path), settings.context_free)
    from balustrade.attention.pretrained import PretrainedModel  # loads transformers

    return PretrainedModel.load(replace(settings, model=str(path)), device)


def read_sentences(
    model: Model, trees: Iterable[Reference], max_length: int
) -> Iterator[tuple[Sentence, Attention]]:
    """Yield the attention over each tree's words. A sentence keeps its tree's multiword tokens."""
    ahead, behind = tee(trees)
    attended = model.attend_all((tree.words for tree in ahead), max_length)
    for (sentence, attention), tree in zip(attended, behind, strict=True):
        multiword = tree.arcs.multiword_tokens() if tree.arcs else {}
        yield replace(sentence, multiword=multiword), attention
