"""Finds, masks and cuts the attention in any family of transformers, in unpadded batches."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from balustrade.interventions.hooks import Layer, Layers
from balustrade.models.networks import attending_layers, input_device
from balustrade.scoring.bootstrap import Floats
from balustrade.support.errors import BalustradeError

# A batch holds at most so many positions, unless it has one row.
BATCH_POSITIONS = 1024
# What the families of transformers call their self-attention, and the matrix that follows it.
_OUTPUT_PROJECTION = re.compile(
    r"(.*(?<!linear_)(?:attention|attn))\.(?:output\.dense|dense|o|o_proj|out_proj|out_lin|c_proj|Wo)",
    re.IGNORECASE,
)
_SOFTMAXES = (torch.softmax, functional.softmax, Tensor.softmax)
# Subwords that any vocabulary has.
_TRIAL_IDS = [5, 6, 7]
_ROUNDING = 1e-4


@dataclass(frozen=True)
class PretrainedLayer(Layer):
    """A pretrained model's self-attention. Its scores are changed as they enter the softmax."""

    causal: bool

    def uniform(self, masked: Tensor) -> AbstractContextManager[object]:
        def level(scores: Tensor) -> Tensor:
            # transformers hides a key with the lowest number that there is.
            visible = scores > torch.finfo(scores.dtype).min / 2
            if self.causal:  # the oldest families hide the future with a mere -10,000
                visible = visible.tril()
            return scores.masked_fill(visible & masked.to(scores.device)[:, None, None], 0)

        return self._changing_scores(level, "made uniform; try `zero`")

    def cut(self, cells: Tensor) -> AbstractContextManager[object]:
        def hide(scores: Tensor) -> Tensor:
            lowest = torch.finfo(scores.dtype).min
            return scores.masked_fill(cells.to(scores.device)[:, None], lowest)

        return self._changing_scores(hide, "cut")

    @contextmanager
    def _changing_scores(self, change: Callable[[Tensor], Tensor], purpose: str) -> Iterator[None]:
        mode, running = _BeforeSoftmax(change), ExitStack()

        def before(*_: object) -> None:
            running.enter_context(mode)

        with (
            self.attention.register_forward_pre_hook(before),
            self.attention.register_forward_hook(lambda *_: running.close(), always_call=True),
        ):
            yield
        if not mode.used:
            raise BalustradeError(f"this family's attention cannot be {purpose}")


class _BeforeSoftmax(TorchFunctionMode):
    """Changes the attention's scores, rows x heads x n x n, on their way into the softmax."""

    def __init__(self, change: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self._change, self.used = change, False

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function in _SOFTMAXES and args[0].dim() == 4 and args[0].shape[2] == args[0].shape[3]:
            args, self.used = (self._change(args[0]), *args[1:]), True
        return function(*args, **(kwargs or {}))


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
        attention = attention_of(network, torch.tensor([_TRIAL_IDS], device=input_device(network)))
    if not layers or called != projections or len(attention) != len(layers):
        raise BalustradeError(
            f"{name}: the heads of {network.config.model_type} models cannot be masked: that "
            "takes an output matrix of its own after each layer's attention"
        )
    if causal and any((each.triu(1) > 0).any() for each in attention):
        raise BalustradeError(
            f"{name}: loads as a causal model, but attends to later words too. It would see each "
            "subword that it is to predict."
        )
    numbers = attending_layers(name, network, len(layers))
    return Layers(dict(zip(numbers, layers, strict=True)), attention[0].shape[1])


@torch.inference_mode()
def check_cuttable(network: Any, name: str, layers: Layers) -> None:
    """Refuse a model in which one position reaches another though all attention is cut."""
    first, *rest = _TRIAL_IDS
    with layers.cut(~torch.eye(len(_TRIAL_IDS), dtype=torch.bool)[None]):
        batches = (
            torch.tensor([[start, *rest]], device=input_device(network))
            for start in (first, first - 1)
        )
        one, other = (network(input_ids=ids).last_hidden_state[0] for ids in batches)
    change = (one - other).abs().amax(dim=1)
    leaks = change[1:].max() > change[0] * max(_ROUNDING, 8 * torch.finfo(one.dtype).eps)
    if leaks or len(layers.by_number) < getattr(network.config, "num_hidden_layers", 0):
        raise BalustradeError(
            f"{name}: cannot be cut, since it also mixes positions by other means than attention. "
            "Its heads can still be masked."
        )


@torch.inference_mode()
def diagonal_sums(network: Any, rows: Sequence[Sequence[int]]) -> Floats:
    """Return layers x heads: the attention that the rows' positions give to themselves, in all."""
    sums = []
    for _, ids in equal_length_batches(rows, input_device(network)):
        layers = attention_of(network, ids)
        own = torch.stack([layer.diagonal(dim1=-2, dim2=-1) for layer in layers])
        sums.append(own.float().sum(dim=(1, -1)))
    return np.asarray(torch.stack(sums).sum(dim=0).cpu(), np.float64)


def attention_of(network: Any, ids: Tensor) -> list[Tensor]:
    """Return rows x heads x n x n for each layer that attends."""
    outputs = network(input_ids=ids, output_attentions=True)
    return [each for each in getattr(outputs, "attentions", None) or () if each is not None]


def equal_length_batches(
    rows: Sequence[Sequence[int]], device: torch.device
) -> Iterator[tuple[list[int], Tensor]]:
    """Batch rows of equal length, so none needs padding. Yield each batch's indices and ids."""
    by_length = defaultdict(list)
    for index, row in enumerate(rows):
        by_length[len(row)].append(index)
    for length, indices in by_length.items():
        size = max(1, BATCH_POSITIONS // length)
        for start in range(0, len(indices), size):
            batch = indices[start : start + size]
            yield batch, torch.tensor([rows[index] for index in batch], device=device)
