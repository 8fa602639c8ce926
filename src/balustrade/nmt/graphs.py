"""Replays the forward and backward pass as a CUDA graph.

The paper's batches are so small that a GPU runs their kernels faster than Python can launch them.
A graph records the launches once for a shape of batch, and then makes them all in one call.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

# From a source and a target: the loss to report, and the one to differentiate.
Losses = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


@dataclass(frozen=True)
class _Recording:
    """A graph, with the tensors that it reads and writes."""

    graph: "torch.cuda.CUDAGraph"
    source: Tensor
    target: Tensor
    loss: Tensor


class GraphedBackward:
    def __init__(self, weights: Sequence[Tensor]) -> None:
        self._weights = weights
        self._gradients = [torch.zeros_like(each) for each in weights]
        self._stream = torch.cuda.Stream(weights[0].device)
        self._recordings: dict[tuple[torch.Size, torch.Size], _Recording] = {}
        self._pool = torch.cuda.graph_pool_handle()
        self._largest = 0

    def run(self, losses: Losses, source: Tensor, target: Tensor) -> Tensor:
        """Set each weight's gradient, and return the loss, which holds until the next call.

        Only a batch of a new shape calls `losses`, and waits for the GPU.
        """
        shapes = source.shape, target.shape
        if shapes not in self._recordings:
            self._make_room(losses, source, target)
            self._recordings[shapes] = self._record(losses, source, target)
        recording = self._recordings[shapes]
        recording.source.copy_(source)
        recording.target.copy_(target)
        recording.graph.replay()
        for weights, gradient in zip(self._weights, self._gradients, strict=True):
            weights.grad = gradient
        return recording.loss

    def _make_room(self, losses: Losses, source: Tensor, target: Tensor) -> None:
        """Start afresh at the largest batch so far, so that all graphs fit into its memory."""
        if target.numel() <= self._largest:
            return
        self._largest = target.numel()
        self._recordings.clear()
        self._pool = torch.cuda.graph_pool_handle()
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
        # CUDA's libraries cannot start up inside a recording, so this pass runs without one.
        with torch.cuda.stream(self._stream), torch.random.fork_rng([source.device]):
            self._backward(losses, source, target)

    def _record(self, losses: Losses, source: Tensor, target: Tensor) -> _Recording:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, self._stream):
            loss = self._backward(losses, source, target)
        return _Recording(graph, source, target, loss)

    def _backward(self, losses: Losses, source: Tensor, target: Tensor) -> Tensor:
        loss, objective = losses(source, target)
        torch._foreach_copy_(self._gradients, torch.autograd.grad(objective, self._weights))
        return loss.detach()
