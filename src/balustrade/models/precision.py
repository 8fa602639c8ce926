"""How a pretrained model computes: float32 through oneDNN, and 16-bit attention in float32."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from balustrade.support.limits import PACKED_MB

# With fewer weights, oneDNN's set-up costs more than it saves.
MANY_WEIGHTS = 1 << 16
# The number of input rows for which the weights are laid out. Any other number works too.
USUAL_ROWS = 256
# The name under which transformers knows `_attend`.
_NAME = "eager_in_float32"


class OneDnnMatmul(TorchFunctionMode):
    """While this is entered, large float32 matrix multiplications on a CPU go to oneDNN.

    torch gives them to MKL, which on AMD's processors is less than half as fast. This takes over
    `linear`, and the `addmm` of GPT-2's layers. It keeps copies of the first weights that it meets
    in oneDNN's own layout, which is faster still. So the weights must not change while it is used.
    """

    def __init__(self) -> None:
        super().__init__()
        # By the parameter's id. The parameter is kept too, so that its id stays its own.
        self._packed: dict[int, tuple[Tensor, Tensor]] = {}
        self._free_bytes = PACKED_MB * 1_000_000

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is functional.linear and not kwargs and _suits(args[1]):
            return self._linear(*args)
        if func is torch.addmm and not kwargs and args[0].dim() == 1 and _suits(args[2]):
            bias, inputs, weights = args
            return self._linear(inputs, weights, bias, transposed=True)
        return func(*args, **kwargs or {})

    def _linear(
        self, inputs: Tensor, weights: Tensor, bias: Tensor | None = None, transposed: bool = False
    ) -> Tensor:
        matrix = weights.T if transposed else weights  # outputs x inputs
        if id(weights) in self._packed:
            matrix = self._packed[id(weights)][1]
        elif isinstance(weights, torch.nn.Parameter) and weights.nbytes <= self._free_bytes:
            self._free_bytes -= weights.nbytes
            matrix = _pack(matrix)
            self._packed[id(weights)] = weights, matrix
        else:
            matrix = matrix.contiguous()
        return _multiply(inputs, matrix, bias)


def _suits(weights: Tensor) -> bool:
    plain = weights.is_cpu and weights.dtype == torch.float32 and weights.dim() == 2
    return plain and weights.numel() >= MANY_WEIGHTS and _onednn_works()


def _pack(matrix: Tensor) -> Tensor:
    packed: Tensor = torch.ops.mkldnn._reorder_linear_weight(matrix.contiguous(), USUAL_ROWS)
    return packed


def _multiply(inputs: Tensor, matrix: Tensor, bias: Tensor | None) -> Tensor:
    outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, matrix, bias, "none", [], "")
    return outputs


@cache
def _onednn_works() -> bool:
    """Whether torch's two private oneDNN operations exist, and give the right result."""
    inputs, matrix = torch.arange(6.0).reshape(2, 3), torch.arange(12.0).reshape(4, 3)
    try:
        found = [_multiply(inputs, each, matrix[:, 0] + 1) for each in (matrix, _pack(matrix))]
        return all(torch.equal(each, inputs @ matrix.T + matrix[:, 0] + 1) for each in found)
    except (AttributeError, RuntimeError, TypeError):
        return False


def attend_in_float32(network: Any) -> None:
    """Make a 16-bit model compute its attention in float32, from now on.

    bfloat16 has three digits, so a row's two largest values often round to one, and the paper's
    method would take both for the maximum. A family without `AttentionInterface` stays as it is.
    """
    if _eager_attention(network):
        transformers.AttentionInterface.register(_NAME, _attend)
        masks = transformers.AttentionMaskInterface
        masks.register(_NAME, masks()["eager"])
        network.set_attn_implementation(_NAME)


def _eager_attention(module: nn.Module) -> Any:
    """Return the attention function of the module's family, with its scaling, caps and sinks."""
    return getattr(sys.modules[type(module).__module__], "eager_attention_forward", None)


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *args: Any, **kwargs: Any
) -> tuple[Tensor, Tensor]:
    wide = query.float(), key.float(), value.float()
    output, weights = _eager_attention(module)(module, *wide, *args, **kwargs)
    return output.to(value.dtype), weights
