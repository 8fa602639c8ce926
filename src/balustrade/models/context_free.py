"""The model with its context removed, or context-free twin: a rival for the real attention.

It keeps the trained weights, but every layer attends from the first layer's input. A logit then
depends only on the two subwords and on their positions.
"""

from typing import Any

import numpy as np
from torch import Tensor, nn

from balustrade.attention.source import Attention
from balustrade.support.errors import NoTwinError


class ContextFree:
    """Hooks into an encoder for good, and gives each layer the input of the first that ran."""

    def __init__(self, name: str, encoder: nn.Module) -> None:
        self._first: Tensor | None = None
        self._attended = False
        self._layers = _layers(name, encoder)
        for layer in self._layers:
            layer.register_forward_pre_hook(self._swap_input, with_kwargs=True)

    def reset(self) -> None:
        """Drop the last input. Call this before each pass through the encoder."""
        self._first = None

    def skip_unused_outputs(self) -> None:
        """Skip a layer's matrix multiplications once it has attended: nothing reads its output.

        Call this after `check_context_free`, or that would miss a layer that attends twice.
        """
        for part in (part for layer in self._layers for part in layer.modules()):
            if type(part).__name__.endswith("Attention"):
                part.register_forward_hook(lambda *_: setattr(self, "_attended", True))
            # A subclass with a `forward` of its own, such as a router, may return anything.
            elif isinstance(part, nn.Linear) and type(part).forward is nn.Linear.forward:
                self._make_skippable(part, part.out_features)
            elif type(part).__name__ == "Conv1D":  # GPT-2's linear layer
                self._make_skippable(part, part.nf)

    def _make_skippable(self, linear: Any, width: Any) -> None:
        forward = linear.forward
        linear.forward = lambda states: (
            states.new_zeros(*states.shape[:-1], width) if self._attended else forward(states)
        )

    def _swap_input(self, layer: nn.Module, args: Any, kwargs: Any) -> tuple[Any, Any]:
        self._attended = False
        if self._first is None:
            self._first = (args[0] if args else kwargs["hidden_states"]).clone()
        states = self._first.clone()  # a layer may change its input in place
        if args:
            return (states, *args[1:]), kwargs
        return args, kwargs | {"hidden_states": states}


def _layers(name: str, encoder: nn.Module) -> list[nn.Module]:
    """Return the members of the outermost list of modules that has attention in it."""
    for module in encoder.modules():
        attends = ("Attention" in type(part).__name__ for part in module.modules())
        if isinstance(module, nn.ModuleList) and any(attends):
            return list(module)
    raise NoTwinError(f"{name}: has no context-free twin, since its layers stand in no list")


def check_context_free(name: str, pair: Attention, changed: int, tolerance: float) -> None:
    """Refuse a twin in which a third subword moves the odds between two others.

    `pair` is the attention over two sentences that differ only at the position `changed`.
    """
    one, other = np.delete(np.delete(pair, changed, axis=-1), changed, axis=-2)
    # Each row is scaled by the other's sum, so equal odds give equal values.
    moved = one * other.sum(axis=-1, keepdims=True) - other * one.sum(axis=-1, keepdims=True)
    if np.abs(moved).max() > tolerance:
        raise NoTwinError(
            f"{name}: has no context-free twin, since its attention depends on the context even "
            "where every layer reads the embeddings"
        )
