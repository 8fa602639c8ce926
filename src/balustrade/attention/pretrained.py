"""Attention from a Hugging Face model: an encoder, with or without a decoder, or a causal one."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from balustrade.attention.dump import Attention, Sentence
from balustrade.attention.offsets import Aligner, loading
from balustrade.errors import BalustradeError

BATCH_POSITIONS = 512


class PretrainedEncoder:
    def __init__(
        self, model: str, device: torch.device, prefix: str = "", untrained: int | None = None
    ) -> None:
        """With the seed `untrained`, the model has random weights."""
        self._aligner, self._device = Aligner(model, prefix), device
        # The fused implementations return no attention.
        options: dict[str, Any] = {
            "attn_implementation": "eager",
            "dtype": torch.float32,
            "trust_remote_code": False,
        }
        with loading(model):
            if untrained is None:
                whole, about = transformers.AutoModel.from_pretrained(
                    model, output_loading_info=True, **options
                )
                # transformers fills in missing weights at random, and only warns.
                missing = sorted(about["missing_keys"])
                if missing := [k for k in missing if not k.startswith(("pooler.", "decoder."))]:
                    raise BalustradeError(f"{model}: lacks weights, such as {missing[0]}")
            else:
                torch.manual_seed(untrained)
                whole = transformers.AutoModel.from_config(self._aligner.config, **options)
        encoder = whole.get_encoder() if whole.config.is_encoder_decoder else whole
        self._encoder = encoder.to(device).eval()
        self.source = {
            "kind": "pretrained",
            "name": Path(model).resolve().name,
            "model": model,
            "prefix": prefix,
            "untrained": untrained,
        }
        self.length = self._aligner.length

    @torch.inference_mode()
    def attend(self, sentences: Sequence[Sequence[str]]) -> list[tuple[Sentence, Attention]]:
        """Only equally long sentences share a batch, so no padding is ever read."""
        encoded = [self._aligner.encode(words) for words in sentences]
        by_length = defaultdict(list)
        for index, each in enumerate(encoded):
            by_length[len(each.ids)].append(index)
        found = {}
        for length, indices in by_length.items():
            size = max(1, BATCH_POSITIONS // length)
            for batch in (indices[i : i + size] for i in range(0, len(indices), size)):
                ids = torch.tensor([encoded[index].ids for index in batch], device=self._device)
                layers = self._encoder(input_ids=ids, output_attentions=True).attentions
                if not layers or {layer.shape[-2:] for layer in layers} != {(length, length)}:
                    raise BalustradeError(f"{self.source['model']}: gives no square attention")
                for index, full in zip(batch, torch.stack(layers, 1).cpu().numpy(), strict=True):
                    found[index] = keep_positions(full, encoded[index].kept)
        return [(each.sentence, found[index]) for index, each in enumerate(encoded)]


def keep_positions(attention: Attention, kept: Sequence[int]) -> Attention:
    """Drop the other rows and columns, and renormalise. A row left empty attends to itself."""
    if len(kept) == attention.shape[-1]:
        return attention
    cut = attention.take(kept, axis=-2).take(kept, axis=-1).astype(np.float64)
    cut += (cut.sum(axis=-1, keepdims=True) == 0) * np.eye(len(kept))
    return np.asarray(cut / cut.sum(axis=-1, keepdims=True), np.float32)
