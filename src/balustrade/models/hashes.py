"""The hashes of a network's weights, by which a fitted parser knows its model."""

import zlib

import torch
from torch import Tensor, nn

HASHED_WEIGHTS = 50_000


def weight_hashes(whole: nn.Module, reading: nn.Module) -> dict[str, str]:
    """Return `Identity.weights` and `Identity.parameters`. `reading` is the part for text."""
    return {"weights": _hash(whole, least_axes=2), "parameters": _hash(reading, least_axes=0)}


def _hash(network: nn.Module, least_axes: int) -> str:
    """Hash an even sample of each parameter. Attention never depends on BERT's pooler.

    The sample is rounded to bfloat16, so that loading a model in that precision changes nothing.
    """
    digest = 0
    for name, weights in sorted(network.named_parameters(), key=lambda named: named[0]):
        if weights.dim() >= least_axes and "pooler." not in name:
            values = _offloaded(network, name) if weights.is_meta else weights
            sample = values.detach().flatten()[:: 1 + values.numel() // HASHED_WEIGHTS]
            bits = sample.to("cpu", torch.bfloat16).contiguous().view(torch.int16)
            digest = zlib.crc32(bits.numpy().tobytes(), digest)
    return f"{digest:08x}"


def _offloaded(network: nn.Module, name: str) -> Tensor:
    from accelerate.utils import align_module_device  # slow to import

    with align_module_device(network.get_submodule(name.rpartition(".")[0])):
        return network.get_parameter(name)
