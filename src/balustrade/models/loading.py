"""Opens a model of any kind: a translator, a Hugging Face name or folder, or a loaded pair."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import torch

from balustrade.attention.settings import Identity, ModelSettings
from balustrade.models.model import Model
from balustrade.models.translator import TranslatorModel
from balustrade.nmt.translator import SUBWORDS, WEIGHTS, Translator
from balustrade.support.devices import claim_device, torch_threads
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath
from balustrade.support.threads import thread_count

if TYPE_CHECKING:
    from balustrade.models.huggingface import LoadedModel

# A name or a folder; or a model and its tokeniser, as transformers loads them.
GivenModel = StrPath | tuple[Any, Any]


@contextmanager
def open_network(
    given: GivenModel,
    settings: ModelSettings,
    device: str,
    threads: int | None,
    output_layer: bool = False,
) -> Iterator["Translator | LoadedModel"]:
    """Load the model that `settings` name, or borrow the one that was `given` loaded."""
    as_saved = not (settings.revision or settings.tokeniser) and settings.precision == "float32"
    if isinstance(given, str | PathLike):
        path = Path(settings.model).expanduser()
        with claim_device(device, thread_count(threads)) as claimed, ExitStack() as stack:
            if not ((path / WEIGHTS).exists() or (path / SUBWORDS).exists()):
                from balustrade.models.huggingface import load  # loads transformers

                if path.exists():  # else it is a hub's name, whose `/` Windows would turn
                    settings = replace(settings, model=str(path))
                disk = stack.enter_context(TemporaryDirectory()) if device == "spread" else None
                yield load(settings, claimed, output_layer, disk)
            elif settings.prefix or settings.untrained is not None:
                raise BalustradeError(
                    f"{path}: a translator takes no prefix, and its untrained twin is rand.init"
                )
            elif not as_saved:
                raise BalustradeError(
                    f"{path}: a translator takes no revision, tokeniser or precision"
                )
            elif settings.as_written:
                raise BalustradeError(f"{path}: a translator reads words; leave out `as_written`")
            else:
                yield Translator.load(path, claimed)
        return
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise BalustradeError("give the model as a name, a folder, or a pair (model, tokeniser)")
    if not as_saved:
        raise BalustradeError("a loaded model has its revision, tokeniser and precision already")
    from balustrade.models.huggingface import borrow  # loads transformers

    borrowed = borrow(given[0], given[1], settings, output_layer)
    if device not in ("auto", "spread", borrowed.device.type):
        raise BalustradeError(
            f"`device` is {device}, but the loaded model is on {borrowed.device}: move it first"
        )
    with torch_threads(torch.get_num_threads() if threads is None else thread_count(threads)):
        yield borrowed


@contextmanager
def open_model(
    given: GivenModel, settings: ModelSettings, device: str, threads: int | None
) -> Iterator[Model]:
    """Yield a model that is ready to attend."""
    with open_network(given, settings, device, threads) as network:
        if isinstance(network, Translator):
            folder = str(Path(settings.model).expanduser())
            yield TranslatorModel(network, folder, settings.context_free, settings.language)
        else:
            from balustrade.models.pretrained import PretrainedModel  # loads transformers

            yield PretrainedModel(network)


def identity_of(network: "Translator | LoadedModel", name: str) -> Identity:
    """Return enough of an open network's identity for `FittedParser.check_weights`."""
    if isinstance(network, Translator):
        return Identity.of(TranslatorModel(network, name).origin, (), 0)
    return Identity.of({"model": name, **network.hashes()}, (), 0)
