"""Masks heads and cuts attention while a model runs, with hooks that leave its weights alone."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from balustrade.attention.heads import Head, all_heads
from balustrade.interventions.effects import Mask
from balustrade.nmt.model import Transformer


@dataclass(frozen=True)
class Layer(ABC):
    """One layer's self-attention. In its methods, `masked` has a truth value for each head."""

    attention: nn.Module
    projection: nn.Module
    """It reads the heads' outputs, side by side."""

    def zeroed(self, masked: Tensor) -> AbstractContextManager[object]:
        """Return a context in which the masked heads' outputs are zero."""
        return self.projection.register_forward_pre_hook(lambda _, given: _zero(given[0], masked))

    @abstractmethod
    def uniform(self, masked: Tensor) -> AbstractContextManager[object]:
        """Return a context in which the masked heads attend to all that they may see alike."""

    @abstractmethod
    def cut(self, cells: Tensor) -> AbstractContextManager[object]:
        """Return a context in which no head attends in these cells, rows x n x n."""


class TranslatorLayer(Layer):
    def uniform(self, masked: Tensor) -> AbstractContextManager[object]:
        # A query of zeros gives every key the same score, whichever kernel then runs.
        query = self.attention.get_submodule("query")
        return query.register_forward_hook(lambda _, given, queries: _zero(queries, masked))

    def cut(self, cells: Tensor) -> AbstractContextManager[object]:
        def narrow(_: nn.Module, given: Any) -> Any:
            states, keys_values, attend = given
            allowed = attend.mask & ~cells.to(states.device)[:, None]
            return states, keys_values, replace(attend, mask=allowed)

        return self.attention.register_forward_pre_hook(narrow)


def _zero(states: Tensor, masked: Tensor) -> Tensor:
    """Return `states`, ... x width, with zeros in the masked heads' parts of the width."""
    by_head: Tensor = states.unflatten(-1, (len(masked), -1))
    return by_head.masked_fill(masked.to(states.device)[:, None], 0).flatten(-2)


@dataclass(frozen=True)
class Layers:
    """The self-attention of a model, or of its encoder."""

    by_number: Mapping[int, Layer]
    per_layer: int

    @property
    def heads(self) -> list[Head]:
        return all_heads(self.by_number, self.per_layer)

    @contextmanager
    def masked(self, heads: Collection[Head], mask: Mask) -> Iterator[None]:
        """While this lasts, the model runs with these heads masked."""
        with ExitStack() as hooks:
            for number, layer in self.by_number.items():
                own = torch.tensor([head in heads for head in all_heads([number], self.per_layer)])
                if own.any():
                    hooks.enter_context(layer.zeroed(own) if mask == "zero" else layer.uniform(own))
            yield

    @contextmanager
    def cut(self, cells: Tensor | None) -> Iterator[None]:
        """While this lasts, no head of any layer attends in these cells of a batch's rows."""
        with ExitStack() as hooks:
            if cells is not None:
                for layer in self.by_number.values():
                    hooks.enter_context(layer.cut(cells))
            yield


def translator_layers(model: Transformer) -> Layers:
    """Return the layers of the encoder, which are those that a dump has."""
    attentions = [layer.get_submodule("attention") for layer in model.encoder]
    layers = [TranslatorLayer(each, each.get_submodule("output")) for each in attentions]
    return Layers(dict(enumerate(layers, 1)), model.shape.heads)
