"""The tasks of a pretrained model: its loss on a text, and its accuracy on minimal pairs."""

import re
from collections.abc import Sequence

import numpy as np
import transformers
from torch import Tensor

from balustrade.errors import BalustradeError
from balustrade.masking.effects import Accuracy, Measure
from balustrade.masking.families import check_cuttable
from balustrade.masking.language_models import CausalModel, LanguageModel, MaskedModel
from balustrade.masking.material import Item, Material
from balustrade.masking.pretrained_translation import PretrainedTranslationTask
from balustrade.masking.task import DIAGONAL_SENTENCES, NEEDS_TARGET, Measured, Task, ratio
from balustrade.models.huggingface import Kind, Loaded
from balustrade.models.networks import reading_part
from balustrade.statistics.bootstrap import Floats

# How the classes of transformers end that are trained to predict subwords in each way.
_PREDICTING: dict[Kind, str] = {
    "causal": "CausalLM|LMHeadModel|DoubleHeadsModel|Generation|Decoder",
    "masked": "MaskedLM|WithLMHeadModel|ForPreTraining",
    "encoder-decoder": "Generation|Model",
}


class TextTask(Task):
    def __init__(self, model: LanguageModel, material: Material) -> None:
        encode = model.encode_words if material.trees else model.encode
        encoded = {text: encode(text) for item in material.items for text in item if text}
        longest = min(material.max_length, model.limit)

        def usable(item: Item) -> bool:
            distinct = {encoded[text] for text in item}
            readable = all(each.scored and len(each.ids) <= longest for each in distinct)
            return readable and len(distinct) == len(item)

        super().__init__(model.name, model.layers, material, usable)
        self._model, self.causal = model, model.causal
        self._rows = [[encoded[text] for text in item] for item in self.items]
        self.subwords = np.array([len(row[0].scored) for row in self._rows], np.float64)

    def run(self) -> Measured:
        return Measured({"loss": ratio(self._losses()[:, 0], self.subwords)})

    def word_of(self, index: int) -> Sequence[int | None]:
        return self._rows[index][0].word_of

    def cut_losses(self, index: int, cells: Tensor) -> Floats:
        return self._model.losses([self._rows[index][0]] * len(cells), cells)

    def diagonals(self) -> Floats:
        return self._model.diagonals([row[0] for row in self._rows[:DIAGONAL_SENTENCES]])

    def _losses(self) -> Floats:
        """Return items x their sentences. A sentence that comes again is read once."""
        distinct = list(dict.fromkeys(sentence for row in self._rows for sentence in row))
        losses = dict(zip(distinct, self._model.losses(distinct), strict=True))
        return np.array([[losses[sentence] for sentence in row] for row in self._rows])


class PairsTask(TextTask):
    """A pair is right if its good sentence is the likelier one. The loss is the good sentences'."""

    measure = "accuracy"

    def run(self) -> Measured:
        good, bad = self._losses().T
        right: dict[str, list[bool]] = {name: [] for name in sorted(self.paradigms)}
        for name, is_right in zip(self.paradigms, good < bad, strict=True):
            right[name].append(is_right)
        values: dict[Measure, Floats] = {
            "accuracy": ratio(good < bad, np.ones_like(good)),
            "loss": ratio(good, self.subwords),
        }
        return Measured(
            values, {name: Accuracy(len(own), float(np.mean(own))) for name, own in right.items()}
        )


def pretrained_task(model: Loaded, material: Material) -> Task:
    """Return the task that suits the kind of model, and of material."""
    _check_training(model)
    task = _task(model, material)
    if material.trees:
        check_cuttable(reading_part(model.network), model.name, task.layers)
    return task


def _task(model: Loaded, material: Material) -> Task:
    if model.kind == "encoder-decoder":
        if material.kind != "bitext":
            raise BalustradeError(f"{model.name}: {NEEDS_TARGET}")
        return PretrainedTranslationTask(model, material)
    if material.kind == "bitext" or model.settings.prefix:
        raise BalustradeError(
            f"{model.name}: is a language model, and takes no `target` and no `prefix`"
        )
    language_model = CausalModel(model) if model.kind == "causal" else MaskedModel(model)
    task = PairsTask if material.kind == "pairs" else TextTask
    return task(language_model, material)


def _check_training(model: Loaded) -> None:
    """Refuse a model that was trained for something else. With tied embeddings it still loads."""
    for name in (*(model.network.config.architectures or ()), type(model.network).__name__):
        if hasattr(transformers, name) and not re.search(f"({_PREDICTING[model.kind]})$", name):
            raise BalustradeError(
                f"{model.name}: is a {name}, so its loss as a {model.kind} language model would "
                "mean nothing. Give a model with the language-model head that it was trained with."
            )
