"""The tasks of a pretrained model: its loss on a text, and its accuracy on minimal pairs."""

import numpy as np

from balustrade.errors import BalustradeError
from balustrade.masking.effects import Measure
from balustrade.masking.language_models import CausalModel, LanguageModel, MaskedModel
from balustrade.masking.material import Material
from balustrade.masking.pretrained_translation import PretrainedTranslationTask
from balustrade.masking.task import DIAGONAL_SENTENCES, Task, ratio
from balustrade.models.huggingface import Loaded
from balustrade.statistics.bootstrap import Floats


class TextTask(Task):
    def __init__(self, model: LanguageModel, material: Material) -> None:
        encoded = {text: model.encode(text) for item in material.items for text in item}
        longest = min(material.max_length, model.limit)

        def readable(text: str, _: int) -> bool:
            return bool(encoded[text].scored) and len(encoded[text].ids) <= longest

        super().__init__(model.name, model.layers, material, readable)
        self._model = model
        self._rows = [[encoded[text] for text in item] for item in self.items]
        self._subwords = np.array([len(row[0].scored) for row in self._rows], np.float64)

    def run(self) -> dict[Measure, Floats]:
        return {"loss": ratio(self._losses()[:, 0], self._subwords)}

    def diagonals(self) -> Floats:
        return self._model.diagonals([row[0] for row in self._rows[:DIAGONAL_SENTENCES]])

    def _losses(self) -> Floats:
        """Return items x their sentences. Sentences with equal ids get exactly equal losses."""
        distinct = list(dict.fromkeys(sentence for row in self._rows for sentence in row))
        losses = dict(zip(distinct, self._model.losses(distinct), strict=True))
        return np.array([[losses[sentence] for sentence in row] for row in self._rows])


class PairsTask(TextTask):
    """A pair is right if its good sentence is the likelier one. The loss is the good sentences'."""

    measure = "accuracy"

    def run(self) -> dict[Measure, Floats]:
        good, bad = self._losses().T
        return {
            "accuracy": ratio(good < bad, np.ones_like(good)),
            "loss": ratio(good, self._subwords),
        }


def pretrained_task(model: Loaded, material: Material) -> Task:
    """Return the task that suits the kind of model, and of material."""
    if model.kind == "encoder-decoder":
        if material.kind != "bitext":
            raise BalustradeError(f"{model.name}: is a translator; give a `text` and its `target`")
        return PretrainedTranslationTask(model, material)
    if material.kind == "bitext" or material.prefix:
        raise BalustradeError(
            f"{model.name}: is a language model, and takes no `target` and no `prefix`"
        )
    language_model = CausalModel(model) if model.kind == "causal" else MaskedModel(model)
    task = PairsTask if material.kind == "pairs" else TextTask
    return task(language_model, material)
