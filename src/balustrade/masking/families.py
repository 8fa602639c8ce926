"""Finds and masks the heads in the model families of transformers, by what they all share."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from balustrade.errors import BalustradeError
from balustrade.masking.batches import equal_lengths
from balustrade.masking.hooks import Layer, Layers
from balustrade.models.networks import attending_layers
from balustrade.statistics.bootstrap import Floats

# What the families of transformers call their self-attention, and the matrix that follows it.
_OUTPUT_PROJECTION = re.compile(
    r"(.*(?:attention|attn))\.(?:output\.dense|dense|o|o_proj|out_proj|out_lin|c_proj|Wo)",
    re.IGNORECASE,
)
_SOFTMAXES = (torch.softmax, functional.softmax, Tensor.softmax)


@dataclass(frozen=True)
class PretrainedLayer(Layer):
    causal: bool

    @contextmanager
    def uniform(self, masked: Tensor) -> Iterator[None]:
        # Many families add positions to their scores, so the scores themselves are replaced.
        mode, running = _UniformSoftmax(masked, self.causal), ExitStack()

        def before(*_: object) -> None:
            running.enter_context(mode)

        with (
            self.attention.register_forward_pre_hook(before),
            self.attention.register_forward_hook(lambda *_: running.close(), always_call=True),
        ):
            yield
        if not mode.used:
            raise BalustradeError("this family's attention cannot be made uniform; try `zero`")


class _UniformSoftmax(TorchFunctionMode):
    """Gives the masked heads a score of 0 for every key that they may see."""

    def __init__(self, masked: Tensor, causal: bool) -> None:
        super().__init__()
        self._masked, self._causal, self.used = masked, causal, False

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function in _SOFTMAXES and self._are_scores(args[0]):
            args, self.used = (self._levelled(args[0]), *args[1:]), True
        return function(*args, **(kwargs or {}))

    def _are_scores(self, tensor: Tensor) -> bool:
        length = tensor.shape[-1]
        return tuple(tensor.shape[1:]) == (len(self._masked), length, length)

    def _levelled(self, scores: Tensor) -> Tensor:
        # transformers hides a key with the lowest number that there is.
        visible = scores > torch.finfo(scores.dtype).min / 2
        if self._causal:  # the oldest families hide the future with a mere -10,000
            visible = visible.tril()
        return scores.masked_fill(visible & self._masked.to(scores.device)[:, None, None], 0)


@torch.inference_mode()
def pretrained_layers(network: Any, name: str, causal: bool) -> Layers:
    """Return the layers of an encoder, or of a model without its output layer.

    Its attention must be eager. A trial pass shows that the hooks would really be called.
    """
    layers = [
        PretrainedLayer(network.get_submodule(match[1]), module, causal)
        for path, module in network.named_modules()
        if (match := _OUTPUT_PROJECTION.fullmatch(path))
    ]
    projections, called = [layer.projection for layer in layers], list[nn.Module]()
    with ExitStack() as hooks:
        for each in projections:
            hooks.enter_context(each.register_forward_pre_hook(lambda own, _: called.append(own)))
        attention = attention_of(
            network, torch.zeros(1, 3, dtype=torch.long, device=network.device)
        )
    if not layers or called != projections or len(attention) != len(layers):
        raise BalustradeError(
            f"{name}: the heads of {network.config.model_type} models cannot be masked: that "
            "takes an output matrix of its own after each layer's attention"
        )
    numbers = attending_layers(name, network, len(layers))
    return Layers(dict(zip(numbers, layers, strict=True)), attention[0].shape[1])


@torch.inference_mode()
def diagonal_sums(network: Any, rows: Sequence[Sequence[int]]) -> Floats:
    """Return layers x heads: the attention that the rows' positions give to themselves, in all."""
    sums = []
    for _, ids in equal_lengths(rows, network.device):
        layers = attention_of(network, ids)
        own = torch.stack([layer.diagonal(dim1=-2, dim2=-1) for layer in layers])
        sums.append(own.float().sum(dim=(1, -1)))
    return np.asarray(torch.stack(sums).sum(dim=0).cpu(), np.float64)


def attention_of(network: Any, ids: Tensor) -> list[Tensor]:
    """Return rows x heads x n x n for each layer that attends."""
    outputs = network(input_ids=ids, output_attentions=True)
    return [each for each in getattr(outputs, "attentions", None) or () if each is not None]
