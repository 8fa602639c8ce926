"""The tasks of a pretrained model: its loss on a text, minimal pairs, and translation."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from balustrade.interventions.effects import Accuracy, Measure
from balustrade.interventions.families import (
    check_cuttable,
    diagonal_sums,
    equal_length_batches,
    pretrained_layers,
)
from balustrade.interventions.material import Item, Material
from balustrade.interventions.tasks import (
    DIAGONAL_SENTENCES,
    NEEDS_TARGET,
    Task,
    TaskScores,
    resampled_ratio,
)
from balustrade.models import tokeniser
from balustrade.models.huggingface import Kind, LoadedModel
from balustrade.models.networks import text_backbone
from balustrade.models.precision import OneDnnMatmul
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


def pretrained_task(model: LoadedModel, material: Material) -> Task:
    """Return the task that suits the kind of model, and of material."""
    _check_training(model)
    task = _task(model, material)
    if material.trees:
        check_cuttable(text_backbone(model.network), model.name, task.layers)
    return task


def _task(model: LoadedModel, material: Material) -> Task:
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


def _check_training(model: LoadedModel) -> None:
    """Refuse a model that was trained for something else. With tied embeddings it still loads."""
    for name in (*(model.network.config.architectures or ()), type(model.network).__name__):
        if hasattr(transformers, name) and not re.search(f"({_PREDICTING[model.kind]})$", name):
            raise BalustradeError(
                f"{model.name}: is a {name}, so its loss as a {model.kind} language model would "
                "mean nothing. Give a model with the language-model head that it was trained with."
            )


@dataclass(frozen=True)
class _ModelInput:
    """A sentence as a language model reads and predicts it."""

    ids: tuple[int, ...]
    scored: tuple[int, ...]
    """The places of the ids that the model must predict."""
    word_of: tuple[int | None, ...] = ()
    """The word of each id, if the sentence was given as words."""


def _words_at(encoded: tokeniser.Encoded) -> list[int | None]:
    """Return the word of each id. A special token and a prefix have none."""
    word_at = dict(zip(encoded.kept, encoded.sentence.word_of, strict=True))
    return [word_at.get(place) for place in range(len(encoded.ids))]


class LanguageModel(ABC):
    """A pretrained model that gives each sentence a loss."""

    causal: bool

    def __init__(self, model: LoadedModel) -> None:
        self.name, self.limit = model.name, model.aligner.limit
        self._network, self._reader = model.network, text_backbone(model.network)
        self._aligner, self._tokeniser = model.aligner, model.aligner.tokeniser
        self._device, self._matmul = model.device, OneDnnMatmul()
        self.layers = pretrained_layers(self._reader, model.name, self.causal)

    def encode(self, text: str) -> _ModelInput:
        """Return a sentence's ids. Words that look like special tokens stay text."""
        found = self._tokeniser(text, split_special_tokens=True, return_special_tokens_mask=True)
        return self._with_targets(found["input_ids"], found["special_tokens_mask"])

    def encode_words(self, text: str) -> _ModelInput:
        """Return the ids of words with spaces between them, and each id's word."""
        aligned = self._aligner.encode(text.split())
        ids, word_of = aligned.ids, _words_at(aligned)
        encoded = self._with_targets(ids, [word is None for word in word_of])
        return replace(encoded, word_of=(*[None] * (len(encoded.ids) - len(ids)), *word_of))

    @abstractmethod
    def _with_targets(self, ids: Sequence[int], added: Sequence[int]) -> _ModelInput:
        """Return what the model reads and predicts. `added` marks the tokeniser's own ids."""

    @abstractmethod
    def losses(self, sentences: Sequence[_ModelInput], cells: Tensor | None = None) -> Floats:
        """Return each sentence's negative log-likelihood, in nats, with its `cells` cut."""

    def diagonals(self, sentences: Sequence[_ModelInput]) -> Floats:
        return diagonal_sums(self._reader, [each.ids for each in sentences])


class CausalModel(LanguageModel):
    """A model that predicts each subword from those before it."""

    causal = True

    def _with_targets(self, ids: Sequence[int], added: Sequence[int]) -> _ModelInput:
        start = self._tokeniser.bos_token_id
        if start is None:
            start = self._tokeniser.eos_token_id
        # Without a token before it, the first subword would go unscored.
        if start is not None and not any(added[:1]):
            ids = [start, *ids]
        return _ModelInput(tuple(ids), tuple(range(1, len(ids))))

    @torch.inference_mode()
    def losses(self, sentences: Sequence[_ModelInput], cells: Tensor | None = None) -> Floats:
        losses = np.empty(len(sentences))
        for batch, ids in equal_length_batches([each.ids for each in sentences], self._device):
            with self.layers.cut(None if cells is None else cells[batch, :-1, :-1]), self._matmul:
                logits = self._network(input_ids=ids[:, :-1], use_cache=False).logits
            each = functional.cross_entropy(
                logits.flatten(0, 1).float(), ids[:, 1:].flatten(), reduction="none"
            )
            losses[batch] = each.view(len(batch), -1).sum(dim=1).cpu().numpy()
        return losses


class MaskedModel(LanguageModel):
    """A model that predicts each subword from all the others: a pseudo-log-likelihood."""

    causal = False

    def __init__(self, model: LoadedModel) -> None:
        if model.aligner.tokeniser.mask_token_id is None:
            raise BalustradeError(f"{model.name}: is a masked model, but has no mask token")
        super().__init__(model)

    def _with_targets(self, ids: Sequence[int], added: Sequence[int]) -> _ModelInput:
        return _ModelInput(
            tuple(ids), tuple(place for place in range(len(ids)) if not added[place])
        )

    @torch.inference_mode()
    def losses(self, sentences: Sequence[_ModelInput], cells: Tensor | None = None) -> Floats:
        # A sentence is read once for each of its subwords, with that one hidden.
        owners = np.array([index for index, each in enumerate(sentences) for _ in each.scored])
        places = torch.tensor([place for each in sentences for place in each.scored])
        losses = np.empty(len(owners))
        rows = [sentences[owner].ids for owner in owners]
        for batch, ids in equal_length_batches(rows, self._device):
            hidden = torch.arange(len(batch)), places[batch]
            answers = ids[hidden]
            ids[hidden] = self._tokeniser.mask_token_id
            with self.layers.cut(None if cells is None else cells[owners[batch]]):
                logits = self._logits_at(ids, hidden).float()
            losses[batch] = functional.cross_entropy(logits, answers, reduction="none").cpu()
        return np.asarray(np.bincount(owners, losses), np.float64)

    def _logits_at(self, ids: Tensor, places: tuple[Tensor, Tensor]) -> Tensor:
        """Return rows x vocabulary. The costly output layer gets one position of each row."""

        def keep_places(_: nn.Module, given: object, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[places][:, None]

        with self._network.base_model.register_forward_hook(keep_places), self._matmul:
            logits: Tensor = self._network(input_ids=ids).logits
        return logits.squeeze(1)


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

    def run(self) -> TaskScores:
        return TaskScores({"loss": resampled_ratio(self._losses()[:, 0], self.subwords)})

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

    def run(self) -> TaskScores:
        good, bad = self._losses().T
        right: dict[str, list[bool]] = {name: [] for name in sorted(self.paradigms)}
        for name, is_right in zip(self.paradigms, good < bad, strict=True):
            right[name].append(is_right)
        values: dict[Measure, Floats] = {
            "accuracy": resampled_ratio(good < bad, np.ones_like(good)),
            "loss": resampled_ratio(good, self.subwords),
        }
        return TaskScores(
            values, {name: Accuracy(len(own), float(np.mean(own))) for name, own in right.items()}
        )


class PretrainedTranslationTask(Task):
    """An encoder-decoder's loss on given translations, and the BLEU of its own."""

    def __init__(self, model: LoadedModel, bitext: Material) -> None:
        self._model, self._encoder = model, model.network.get_encoder()
        self._as_words, self._matmul = bool(bitext.trees), OneDnnMatmul()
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
        return _words_at(self._model.aligner.encode(self.items[index][0].split()))

    @torch.inference_mode()
    def cut_losses(self, index: int, cells: Tensor) -> Floats:
        losses, sources = np.empty(len(cells)), [self._sources[index]] * len(cells)
        for batch, source in equal_length_batches(sources, self._model.device):
            with self.layers.cut(cells[batch]), self._matmul:
                losses[batch] = self._losses(source, [self._targets[index]] * len(batch))
        return losses

    def run(self) -> TaskScores:
        losses, translations = np.empty(len(self.items)), [""] * len(self.items)
        with torch.inference_mode(), self._matmul:
            for batch, source in equal_length_batches(self._sources, self._model.device):
                losses[batch] = self._losses(source, [self._targets[index] for index in batch])
                for index, text in zip(batch, self._translate(source), strict=True):
                    translations[index] = text
        references = [target for _, target in self.items]
        bleu = resampled_bleu(translations, references) / 100
        return TaskScores({"loss": resampled_ratio(losses, self.subwords), "bleu": bleu})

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
