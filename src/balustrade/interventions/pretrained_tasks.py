"""The tasks of a pretrained model: its loss on a text, minimal pairs, and translation."""

import re
from collections.abc import Sequence

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from balustrade.interventions.effects import Accuracy, Measure
from balustrade.interventions.families import (
    check_cuttable,
    diagonal_sums,
    equal_lengths,
    pretrained_layers,
)
from balustrade.interventions.language_models import (
    CausalModel,
    LanguageModel,
    MaskedModel,
    words_at,
)
from balustrade.interventions.material import Item, Material
from balustrade.interventions.task import DIAGONAL_SENTENCES, NEEDS_TARGET, Measured, Task, ratio
from balustrade.models.huggingface import Kind, Loaded
from balustrade.models.networks import reading_part
from balustrade.models.precision import QuickProducts
from balustrade.nmt.translator import length_limit
from balustrade.scoring.bleu import resampled_bleu
from balustrade.scoring.bootstrap import Floats
from balustrade.support.errors import BalustradeError

# The label that transformers and torch leave out of a loss.
IGNORED = -100
# For each kind of model, how the names of transformers' classes with its output layer end.
_PREDICTING: dict[Kind, str] = {
    "causal": "CausalLM|LMHeadModel|DoubleHeadsModel|Generation|Decoder",
    "masked": "MaskedLM|WithLMHeadModel|ForPreTraining",
    "encoder-decoder": "Generation|Model",
}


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


class TextTask(Task):
    """A language model's loss on a text."""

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
    """Accuracy on minimal pairs: how often the good sentence is the likelier one.

    Its loss is that of the good sentences.
    """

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


class PretrainedTranslationTask(Task):
    """An encoder-decoder's loss on given translations, and the BLEU of its own."""

    def __init__(self, model: Loaded, bitext: Material) -> None:
        self._model, self._encoder = model, model.network.get_encoder()
        self._as_words, self._matmul = bool(bitext.trees), QuickProducts()
        longest = min(bitext.max_length, model.aligner.limit)
        layers = pretrained_layers(self._encoder, model.name, causal=False)
        super().__init__(
            model.name, layers, bitext, lambda item: max(map(len, self._ids(*item))) <= longest
        )
        self._sources, self._targets = zip(*(self._ids(*item) for item in self.items), strict=True)
        self.subwords = np.array([len(target) for target in self._targets], np.float64)

    def _ids(self, source: str, target: str) -> tuple[list[int], list[int]]:
        aligner, prefix = self._model.aligner, self._model.settings.prefix.strip()
        text = f"{prefix} {source}".lstrip()
        found = aligner.tokeniser(text, text_target=target, split_special_tokens=True)
        own = aligner.encode(source.split()).ids if self._as_words else found["input_ids"]
        return own, found["labels"]

    def word_of(self, index: int) -> Sequence[int | None]:
        return words_at(self._model.aligner.encode(self.items[index][0].split()))

    @torch.inference_mode()
    def cut_losses(self, index: int, cells: Tensor) -> Floats:
        losses, sources = np.empty(len(cells)), [self._sources[index]] * len(cells)
        for batch, source in equal_lengths(sources, self._model.device):
            with self.layers.cut(cells[batch]), self._matmul:
                losses[batch] = self._losses(source, [self._targets[index]] * len(batch))
        return losses

    def run(self) -> Measured:
        losses, translations = np.empty(len(self.items)), [""] * len(self.items)
        with torch.inference_mode(), self._matmul:
            for batch, source in equal_lengths(self._sources, self._model.device):
                losses[batch] = self._losses(source, [self._targets[index] for index in batch])
                for index, text in zip(batch, self._translate(source), strict=True):
                    translations[index] = text
        references = [target for _, target in self.items]
        bleu = resampled_bleu(translations, references) / 100
        return Measured({"loss": ratio(losses, self.subwords), "bleu": bleu})

    def _losses(self, source: Tensor, targets: Sequence[list[int]]) -> Floats:
        rows = [torch.tensor(target, device=source.device) for target in targets]
        labels = pad_sequence(rows, batch_first=True, padding_value=IGNORED)
        logits = self._model.network(input_ids=source, labels=labels).logits.flatten(0, 1)
        each = functional.cross_entropy(logits.float(), labels.flatten(), reduction="none")
        return np.asarray(each.view_as(labels).sum(dim=1).cpu(), np.float64)

    def _translate(self, source: Tensor) -> list[str]:
        """Translate greedily, whichever search the model's own settings ask for."""
        longest = min(int(length_limit(torch.tensor(source.shape[1]))), self._model.aligner.limit)
        written = self._model.network.generate(
            input_ids=source,
            attention_mask=torch.ones_like(source),
            num_beams=1,
            do_sample=False,
            max_length=longest,
        )
        return list(self._model.aligner.tokeniser.batch_decode(written, skip_special_tokens=True))

    def diagonals(self) -> Floats:
        return diagonal_sums(self._encoder, self._sources[:DIAGONAL_SENTENCES])
