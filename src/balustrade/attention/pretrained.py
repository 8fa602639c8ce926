"""A Hugging Face model: an encoder, with or without a decoder, or a causal one."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers

from balustrade.attention import networks
from balustrade.attention.context_free import ContextFree, check_context_free
from balustrade.attention.model import Model, weights_hash
from balustrade.attention.products import QuickProducts
from balustrade.attention.settings import ModelSettings
from balustrade.attention.source import Attention, Sentence
from balustrade.attention.tokeniser import Aligner
from balustrade.errors import BalustradeError

BATCH_POSITIONS = 1024
# float32 leaves a softmax's rows this close to a sum of 1.
ROUNDING = 1e-4


class PretrainedModel(Model):
    def __init__(self, network: Any, aligner: Aligner, settings: ModelSettings) -> None:
        """`network` is this object's own."""
        name = settings.model
        self._encoder = networks.reading_part(network).eval()
        self._aligner, self._name = aligner, name
        self._products = QuickProducts()
        self._encoder.set_attn_implementation("eager")
        self._twin = ContextFree(name, self._encoder) if settings.context_free else None
        sample = self._attention([aligner.encode(["a", "b", "c"]).ids])[0]
        if self._twin:
            self._check_twin()
        self.layers, self.heads = len(sample), sample.shape[0] * sample.shape[1]
        sink = settings.sink and not np.triu(sample, 1).any()  # only a causal model needs one
        if sink:
            aligner.add_sink()
        weights = (each for each in self._encoder.named_parameters() if "pooler." not in each[0])
        self.origin = {
            "kind": "pretrained",
            "name": Path(name).resolve().name,
            **asdict(replace(settings, sink=sink)),
            "weights": weights_hash(weights),
            "layer_numbers": networks.attending_layers(name, self._encoder, len(sample)),
        }

    def _check_twin(self) -> None:
        encoded = self._aligner.encode(["a", "b", "c", "d"])
        ids, first = encoded.ids, encoded.kept[0]
        other = [*ids[:first], 0 if ids[first] else 1, *ids[first + 1 :]]
        tolerance = max(ROUNDING, 2 * torch.finfo(self._encoder.dtype).eps)
        check_context_free(self._name, self._attention([ids, other]), first, tolerance)

    @classmethod
    def load(cls, settings: ModelSettings, device: torch.device) -> Self:
        """Load a model from the hub or a folder."""
        aligner = Aligner.load(settings)
        if settings.untrained is None:
            network = networks.trained_network(settings, device)
        else:
            network = networks.random_network(aligner.config, settings).to(device)
        return cls(network, aligner, replace(settings, revision=networks.commit_of(settings)))

    @classmethod
    def borrow(cls, network: Any, tokeniser: Any, settings: ModelSettings) -> Self:
        """Use a model that the user has loaded, where it is, and leave it as it was."""
        wanted = transformers.PreTrainedModel, transformers.PreTrainedTokenizerBase
        if not (isinstance(network, wanted[0]) and isinstance(tokeniser, wanted[1])):
            raise BalustradeError(
                "a loaded model is given as (model, tokeniser), both from transformers, and not as "
                f"({type(network).__name__}, {type(tokeniser).__name__})"
            )
        settings = replace(settings, model=network.name_or_path or network.config.model_type)
        networks.check_family(settings.model, network.config)
        if settings.untrained is None:
            # The copy shares the weights, but has its own mode and kind of attention.
            weights = {id(each): each for each in (*network.parameters(), *network.buffers())}
            own = copy.deepcopy(network, weights)
        else:
            config = copy.deepcopy(network.config)
            own = networks.random_network(config, settings).to(network.device)
        return cls(own, Aligner(own.config, tokeniser, settings), settings)

    def length(self, words: Sequence[str]) -> float:
        return self._aligner.length(words)

    def attend(self, sentences: Sequence[Sequence[str]]) -> list[tuple[Sentence, Attention]]:
        # Only equally long sentences share a batch, so no padding is ever read.
        encoded = [self._aligner.encode(words) for words in sentences]
        by_length = defaultdict(list)
        for index, each in enumerate(encoded):
            by_length[len(each.ids)].append(index)
        found = {}
        for length, indices in by_length.items():
            size = max(1, BATCH_POSITIONS // length)
            for batch in (indices[i : i + size] for i in range(0, len(indices), size)):
                attention = self._attention([encoded[index].ids for index in batch])
                for index, full in zip(batch, attention, strict=True):
                    found[index] = keep_positions(full, encoded[index].kept)
        return [(each.sentence, found[index]) for index, each in enumerate(encoded)]

    @torch.inference_mode()
    def _attention(self, batch: list[list[int]]) -> Attention:
        """Return sentences x layers x heads x n x n, for sentences of n ids each."""
        networks.check_ids(self._name, self._encoder, max(map(max, batch)))
        ids, size = torch.tensor(batch, device=self._encoder.device), len(batch[0])
        if self._twin:
            self._twin.forget()
        with self._products:
            outputs = self._encoder(input_ids=ids, output_attentions=True)
        layers = [each for each in getattr(outputs, "attentions", None) or () if each is not None]
        if {layer.shape[-2:] for layer in layers} != {(size, size)}:
            raise BalustradeError(f"{self._name}: gives no square attention")
        attention = torch.stack(layers, 1).float().cpu().numpy()
        if not np.isfinite(attention.sum()):
            raise BalustradeError(f"{self._name}: its attention holds NaN; try another precision")
        return attention


def keep_positions(attention: Attention, kept: Sequence[int]) -> Attention:
    """Drop the other rows and columns, and renormalise. A row left empty attends to itself."""
    if len(kept) == attention.shape[-1] and np.abs(attention.sum(axis=-1) - 1).max() < ROUNDING:
        return attention
    cut = attention.take(kept, axis=-2).take(kept, axis=-1).astype(np.float64)
    cut += (cut.sum(axis=-1, keepdims=True) == 0) * np.eye(len(kept))
    return np.asarray(cut / cut.sum(axis=-1, keepdims=True), np.float32)
