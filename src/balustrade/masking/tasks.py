"""Gives a model of any kind its task."""

from collections.abc import Iterator
from contextlib import contextmanager

from balustrade.attention.settings import ModelSettings
from balustrade.errors import BalustradeError
from balustrade.masking.material import Material
from balustrade.masking.task import Task
from balustrade.masking.translation import TranslationTask
from balustrade.models.loading import GivenModel, open_network
from balustrade.nmt.translator import Translator


@contextmanager
def open_task(
    given: GivenModel, settings: ModelSettings, material: Material, device: str, threads: int | None
) -> Iterator[Task]:
    name = settings.model
    with open_network(given, settings, device, threads, output_layer=True) as network:
        if not isinstance(network, Translator):
            from balustrade.masking.pretrained_tasks import pretrained_task  # loads transformers

            yield pretrained_task(network, material)
        elif material.prefix:
            raise BalustradeError(f"{name}: a translator takes no prefix")
        elif material.kind != "bitext":
            raise BalustradeError(f"{name}: is a translator; give a `text` and its `target`")
        else:
            yield TranslationTask(network, name, material)
