"""A Hugging Face model: an encoder, with or without a decoder, or a causal one."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from balustrade.attention.source import Attended, Attention
from balustrade.models import networks
from balustrade.models.context_free import ContextFree, check_context_free
from balustrade.models.huggingface import LoadedModel
from balustrade.models.model import KeepStates, Model, word_states
from balustrade.models.precision import OneDnnMatmul, attend_in_float32
from balustrade.support.errors import BalustradeError
from balustrade.treebanks.reference import Reference

log = logging.getLogger(__name__)

BATCH_POSITIONS = 1024
# float32 leaves a softmax's rows this close to a sum of 1.
ROUNDING = 1e-4


class PretrainedModel(Model):
    def __init__(self, loaded: LoadedModel) -> None:
        name, aligner, settings = loaded.name, loaded.aligner, loaded.settings
        self._encoder = networks.text_backbone(loaded.network)
        self._aligner, self._name, self._device = aligner, name, loaded.device
        if getattr(self._encoder, "pooler", None):  # offloaded, it fails if its weights are missing
            self._encoder.pooler = torch.nn.Identity()
        self._matmul = OneDnnMatmul()
        self._context_free = ContextFree(name, self._encoder) if settings.context_free else None
        if self._encoder.dtype != torch.float32:
            attend_in_float32(self._encoder)
        sample = self._run([aligner.encode(["a", "b", "c"]).ids])[0][0]
        if sample.dtype != torch.float32:
            log.warning(
                "%s: rounds its attention to 16 bits, which can give a row two maxima. For the "
                "method `balusters`, use float32.",
                name,
            )
        if self._context_free:
            self._check_context_free()
            self._context_free.skip_unused_outputs()
        self.layers, self.heads = len(sample), sample.shape[0] * sample.shape[1]
        sink = settings.sink and not sample.triu(1).any()  # only a causal model needs one
        if sink:
            aligner.add_sink()
        self.origin = {
            "kind": "pretrained",
            "name": Path(name).resolve().name,
            **asdict(replace(settings, sink=sink)),
            **loaded.hashes(),
            "layer_numbers": networks.attending_layers(name, self._encoder, len(sample)),
        }

    def _check_context_free(self) -> None:
        encoded = self._aligner.encode(["a", "b", "c", "d"])
        ids, first = encoded.ids, encoded.kept[0]
        other = [*ids[:first], 0 if ids[first] else 1, *ids[first + 1 :]]
        tolerance = max(ROUNDING, 2 * torch.finfo(self._encoder.dtype).eps)
        check_context_free(self._name, self._read([ids, other])[0], first, tolerance)

    def length(self, sentence: Reference) -> float:
        return self._aligner.length(sentence.words, sentence.text)

    def attend(self, sentences: Sequence[Reference], states: KeepStates = False) -> list[Attended]:
        # Only equally long sentences share a batch, so no padding is ever read.
        encoded = [self._aligner.encode(each.words, each.text) for each in sentences]
        by_length = defaultdict(list)
        for index, each in enumerate(encoded):
            by_length[len(each.ids)].append(index)
        found = {}
        for length, indices in by_length.items():
            size = max(1, BATCH_POSITIONS // length)
            for batch in (indices[i : i + size] for i in range(0, len(indices), size)):
                attention, layers = self._read([encoded[index].ids for index in batch], states)
                for row, index in enumerate(batch):
                    sentence, kept = encoded[index].sentence, encoded[index].kept
                    own = word_states([x[row, kept] for x in layers], sentence) if states else None
                    found[index] = Attended(sentence, keep_positions(attention[row], kept), own)
        return [found[index] for index in range(len(encoded))]

    def _read(
        self, batch: list[list[int]], states: KeepStates = False
    ) -> tuple[Attention, list[NDArray[np.float32]]]:
        """Return what `_run` does, in float32 and checked."""
        attention, layers = self._run(batch, states)
        if not attention.float().sum().isfinite():
            raise BalustradeError(f"{self._name}: its attention holds NaN; try another precision")
        if not all(layer.isfinite().all() for layer in layers):
            raise BalustradeError(f"{self._name}: its states hold NaN; try another precision")
        return attention.float().numpy(), [layer.float().cpu().numpy() for layer in layers]

    @torch.inference_mode()
    def _run(
        self, batch: list[list[int]], states: KeepStates = False
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """Return the attention, sentences x layers x heads x n x n, for sentences of n ids each.

        Then return the embeddings and the layers' states, each as sentences x n x width.
        """
        networks.check_ids(self._name, self._encoder, max(map(max, batch)))
        ids, size = torch.tensor(batch, device=self._device), len(batch[0])
        if self._context_free:
            self._context_free.reset()
        with self._matmul:
            outputs = self._encoder(
                input_ids=ids, output_attentions=True, output_hidden_states=states is True
            )
        layers = [each for each in getattr(outputs, "attentions", None) or () if each is not None]
        if {layer.shape[-2:] for layer in layers} != {(size, size)}:
            raise BalustradeError(f"{self._name}: gives no square attention")
        # The first of the hidden states has the positions added, so the table's rows replace it.
        vectors = [self._encoder.get_input_embeddings()(ids)] if states else []
        if states is True:
            vectors += (outputs.hidden_states or ())[1:]
            if len(vectors) < 2 or {each.shape[:-1] for each in vectors} != {ids.shape}:
                raise BalustradeError(
                    f"{self._name}: gives no hidden state for each subword; leave out `--states`"
                )
        attention = torch.stack([layer.cpu() for layer in layers], 1)  # from several cards
        return attention, vectors


def keep_positions(attention: Attention, kept: Sequence[int]) -> Attention:
    """Drop the other rows and columns, and renormalise. A row left empty attends to itself.

    The copies of a position that is kept several times each get its row, and share its column.
    What it gave to itself, each copy gives to itself, so causal attention stays causal.
    """
    all_kept = [*kept] == [*range(attention.shape[-1])]
    if all_kept and np.abs(attention.sum(axis=-1) - 1).max() < ROUNDING:
        return attention
    cut = attention.take(kept, axis=-2).take(kept, axis=-1).astype(np.float64)
    if len({*kept}) < len(kept):
        copies = np.equal.outer(kept, kept)
        cut *= np.where(copies, np.eye(len(kept)), 1 / copies.sum(axis=0))
    cut += (cut.sum(axis=-1, keepdims=True) == 0) * np.eye(len(kept))
    return np.asarray(cut / cut.sum(axis=-1, keepdims=True), np.float32)
