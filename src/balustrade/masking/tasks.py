"""Gives a model of any kind its task."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from balustrade.attention.settings import Identity, ModelSettings
from balustrade.errors import BalustradeError
from balustrade.masking.material import Material
from balustrade.masking.task import NEEDS_TARGET, Task
from balustrade.masking.translation import TranslationTask
from balustrade.models.loading import GivenModel, identity_of, open_network
from balustrade.nmt.translator import Translator


@contextmanager
def open_task(
    given: GivenModel,
    settings: ModelSettings,
    material: Material,
    device: str,
    threads: int | None,
    check: Callable[[Identity], None] | None = None,
) -> Iterator[Task]:
    """`check` may refuse the model, as a parser does one that it was not fitted on."""
    name = settings.model
    with open_network(given, settings, device, threads, output_layer=True) as network:
        if check:
            check(identity_of(network, name))
        if not isinstance(network, Translator):
            from balustrade.masking.pretrained_tasks import pretrained_task  # loads transformers

            yield pretrained_task(network, material)
        elif material.kind != "bitext":
            raise BalustradeError(f"{name}: {NEEDS_TARGET}")
        else:
            yield TranslationTask(network, name, material)
