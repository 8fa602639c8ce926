"""How likely a causal or a masked language model finds sentences."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from balustrade.interventions.families import diagonal_sums, equal_lengths, pretrained_layers
from balustrade.models import tokeniser
from balustrade.models.huggingface import Loaded
from balustrade.models.networks import reading_part
from balustrade.models.precision import QuickProducts
from balustrade.scoring.bootstrap import Floats
from balustrade.support.errors import BalustradeError


@dataclass(frozen=True)
class Encoded:
    """A sentence as a language model reads and predicts it."""

    ids: tuple[int, ...]
    scored: tuple[int, ...]
    """The places of the ids that the model must predict."""
    word_of: tuple[int | None, ...] = ()
    """The word of each id, if the sentence was given as words."""


def words_at(encoded: tokeniser.Encoded) -> list[int | None]:
    """Return the word of each id. A special token and a prefix have none."""
    word_at = dict(zip(encoded.kept, encoded.sentence.word_of, strict=True))
    return [word_at.get(place) for place in range(len(encoded.ids))]


class LanguageModel(ABC):
    """A pretrained model that gives each sentence a loss."""

    causal: bool

    def __init__(self, model: Loaded) -> None:
        self.name, self.limit = model.name, model.aligner.limit
        self._network, self._reader = model.network, reading_part(model.network)
        self._aligner, self._tokeniser = model.aligner, model.aligner.tokeniser
        self._device, self._matmul = model.device, QuickProducts()
        self.layers = pretrained_layers(self._reader, model.name, self.causal)

    def encode(self, text: str) -> Encoded:
        """Return a sentence's ids. Words that look like special tokens stay text."""
        found = self._tokeniser(text, split_special_tokens=True, return_special_tokens_mask=True)
        return self._with_targets(found["input_ids"], found["special_tokens_mask"])

    def encode_words(self, text: str) -> Encoded:
        """Return the ids of words with spaces between them, and each id's word."""
        aligned = self._aligner.encode(text.split())
        ids, word_of = aligned.ids, words_at(aligned)
        encoded = self._with_targets(ids, [word is None for word in word_of])
        return replace(encoded, word_of=(*[None] * (len(encoded.ids) - len(ids)), *word_of))

    @abstractmethod
    def _with_targets(self, ids: Sequence[int], added: Sequence[int]) -> Encoded:
        """Return what the model reads and predicts. `added` marks the tokeniser's own ids."""

    @abstractmethod
    def losses(self, sentences: Sequence[Encoded], cells: Tensor | None = None) -> Floats:
        """Return each sentence's negative log-likelihood, in nats, with its `cells` cut."""

    def diagonals(self, sentences: Sequence[Encoded]) -> Floats:
        return diagonal_sums(self._reader, [each.ids for each in sentences])


class CausalModel(LanguageModel):
    """A model that predicts each subword from those before it."""

    causal = True

    def _with_targets(self, ids: Sequence[int], added: Sequence[int]) -> Encoded:
        start = self._tokeniser.bos_token_id
        if start is None:
            start = self._tokeniser.eos_token_id
        # Without a token before it, the first subword would go unscored.
        if start is not None and not any(added[:1]):
            ids = [start, *ids]
        return Encoded(tuple(ids), tuple(range(1, len(ids))))

    @torch.inference_mode()
    def losses(self, sentences: Sequence[Encoded], cells: Tensor | None = None) -> Floats:
        losses = np.empty(len(sentences))
        for batch, ids in equal_lengths([each.ids for each in sentences], self._device):
            with self.layers.cut(None if cells is None else cells[batch, :-1, :-1]), self._matmul:
                logits = self._network(input_ids=ids[:, :-1], use_cache=False).logits
            each = functional.cross_entropy(
                logits.flatten(0, 1).float(), ids[:, 1:].flatten(), reduction="none"
            )
            losses[batch] = each.view(len(batch), -1).sum(dim=1).cpu().numpy()
        return losses


class MaskedModel(LanguageModel):
    """A model that predicts each subword from all the others: a pseudo-log-likelihood."""

    causal = False

    def __init__(self, model: Loaded) -> None:
        if model.aligner.tokeniser.mask_token_id is None:
            raise BalustradeError(f"{model.name}: is a masked model, but has no mask token")
        super().__init__(model)

    def _with_targets(self, ids: Sequence[int], added: Sequence[int]) -> Encoded:
        return Encoded(tuple(ids), tuple(place for place in range(len(ids)) if not added[place]))

    @torch.inference_mode()
    def losses(self, sentences: Sequence[Encoded], cells: Tensor | None = None) -> Floats:
        # A sentence is read once for each of its subwords, with that one hidden.
        owners = np.array([index for index, each in enumerate(sentences) for _ in each.scored])
        places = torch.tensor([place for each in sentences for place in each.scored])
        losses = np.empty(len(owners))
        rows = [sentences[owner].ids for owner in owners]
        for batch, ids in equal_lengths(rows, self._device):
            hidden = torch.arange(len(batch)), places[batch]
            answers = ids[hidden]
            ids[hidden] = self._tokeniser.mask_token_id
            with self.layers.cut(None if cells is None else cells[owners[batch]]):
                logits = self._logits_at(ids, hidden).float()
            losses[batch] = functional.cross_entropy(logits, answers, reduction="none").cpu()
        return np.asarray(np.bincount(owners, losses), np.float64)

    def _logits_at(self, ids: Tensor, places: tuple[Tensor, Tensor]) -> Tensor:
        """Return rows x vocabulary. The costly output layer gets one position of each row."""

        def keep_places(_: nn.Module, given: object, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[places][:, None]

        with self._network.base_model.register_forward_hook(keep_places), self._matmul:
            logits: Tensor = self._network(input_ids=ids).logits
        return logits.squeeze(1)
