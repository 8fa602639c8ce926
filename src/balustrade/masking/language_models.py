"""How likely a causal or a masked language model finds sentences."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from balustrade.errors import BalustradeError
from balustrade.masking.batches import equal_lengths
from balustrade.masking.families import diagonal_sums, pretrained_layers
from balustrade.models.huggingface import Loaded
from balustrade.models.onednn import QuickProducts
from balustrade.statistics.bootstrap import Floats


@dataclass(frozen=True)
class Encoded:
    ids: tuple[int, ...]
    scored: tuple[int, ...]
    """The places of the ids that the model must predict."""


class LanguageModel(ABC):
    causal: bool

    def __init__(self, model: Loaded) -> None:
        self.name, self.limit = model.name, model.aligner.limit
        self._network, self._tokeniser = model.network, model.aligner.tokeniser
        self._products = QuickProducts()
        self.layers = pretrained_layers(model.network.base_model, model.name, self.causal)

    @abstractmethod
    def encode(self, text: str) -> Encoded:
        """Return a sentence's ids. Words that look like special tokens stay text."""

    @abstractmethod
    def losses(self, sentences: Sequence[Encoded]) -> Floats:
        """Return each sentence's negative log-likelihood, in nats."""

    def diagonals(self, sentences: Sequence[Encoded]) -> Floats:
        return diagonal_sums(self._network.base_model, [each.ids for each in sentences])

    def _tokenise(self, text: str) -> tuple[list[int], list[int]]:
        """Return the ids, and for each whether the tokeniser added it."""
        found = self._tokeniser(text, split_special_tokens=True, return_special_tokens_mask=True)
        return found["input_ids"], found["special_tokens_mask"]


class CausalModel(LanguageModel):
    """It predicts each subword from those before it."""

    causal = True

    def encode(self, text: str) -> Encoded:
        ids, added = self._tokenise(text)
        start = self._tokeniser.bos_token_id
        if start is None:
            start = self._tokeniser.eos_token_id
        # Without a token before it, the first subword would go unscored.
        if start is not None and not any(added[:1]):
            ids = [start, *ids]
        return Encoded(tuple(ids), tuple(range(1, len(ids))))

    @torch.inference_mode()
    def losses(self, sentences: Sequence[Encoded]) -> Floats:
        losses = np.empty(len(sentences))
        for batch, ids in equal_lengths([each.ids for each in sentences], self._network.device):
            with self._products:
                logits = self._network(input_ids=ids[:, :-1], use_cache=False).logits
            each = functional.cross_entropy(
                logits.flatten(0, 1).float(), ids[:, 1:].flatten(), reduction="none"
            )
            losses[batch] = each.view(len(batch), -1).sum(dim=1).cpu().numpy()
        return losses


class MaskedModel(LanguageModel):
    """It predicts each subword from all the others, which gives a pseudo-log-likelihood."""

    causal = False

    def __init__(self, model: Loaded) -> None:
        if model.aligner.tokeniser.mask_token_id is None:
            raise BalustradeError(f"{model.name}: is a masked model, but has no mask token")
        super().__init__(model)

    def encode(self, text: str) -> Encoded:
        ids, added = self._tokenise(text)
        return Encoded(tuple(ids), tuple(place for place in range(len(ids)) if not added[place]))

    @torch.inference_mode()
    def losses(self, sentences: Sequence[Encoded]) -> Floats:
        # A sentence is read once for each of its subwords, with that one hidden.
        owners = np.array([index for index, each in enumerate(sentences) for _ in each.scored])
        places = torch.tensor([place for each in sentences for place in each.scored])
        losses = np.empty(len(owners))
        rows = [sentences[owner].ids for owner in owners]
        for batch, ids in equal_lengths(rows, self._network.device):
            hidden = torch.arange(len(batch)), places[batch]
            answers = ids[hidden]
            ids[hidden] = self._tokeniser.mask_token_id
            logits = self._logits_at(ids, hidden).float()
            losses[batch] = functional.cross_entropy(logits, answers, reduction="none").cpu()
        return np.asarray(np.bincount(owners, losses), np.float64)

    def _logits_at(self, ids: Tensor, places: tuple[Tensor, Tensor]) -> Tensor:
        """Return rows x vocabulary. The costly output layer gets one position of each row."""

        def keep_places(_: nn.Module, given: object, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[places][:, None]

        with self._network.base_model.register_forward_hook(keep_places), self._products:
            logits: Tensor = self._network(input_ids=ids).logits
        return logits.squeeze(1)
