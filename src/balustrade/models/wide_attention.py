"""Makes a 16-bit model compute its attention in float32.

bfloat16 has three digits, so a row's two largest values often round to one. The paper's method
would take both for the maximum.
"""

import sys
from typing import Any

import transformers
from torch import Tensor, nn

_NAME = "eager_in_float32"


def widen_attention(network: Any) -> None:
    """Change the network for good. A family that has no `AttentionInterface` stays as it is."""
    if _eager_attention(network):
        transformers.AttentionInterface.register(_NAME, _attend)
        masks = transformers.AttentionMaskInterface
        masks.register(_NAME, masks()["eager"])
        network.set_attn_implementation(_NAME)


def _eager_attention(module: nn.Module) -> Any:
    """Each family has its own, with its own scaling, caps and sinks."""
    return getattr(sys.modules[type(module).__module__], "eager_attention_forward", None)


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *args: Any, **kwargs: Any
) -> tuple[Tensor, Tensor]:
    wide = query.float(), key.float(), value.float()
    output, weights = _eager_attention(module)(module, *wide, *args, **kwargs)
    return output.to(value.dtype), weights
