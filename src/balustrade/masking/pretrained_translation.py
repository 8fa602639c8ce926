"""The task of a pretrained encoder-decoder, such as Marian or T5: its loss, and its BLEU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from balustrade.masking.batches import equal_lengths
from balustrade.masking.families import diagonal_sums, pretrained_layers
from balustrade.masking.language_models import words_at
from balustrade.masking.material import Material
from balustrade.masking.task import DIAGONAL_SENTENCES, Measured, Task, ratio
from balustrade.models.huggingface import Loaded
from balustrade.models.onednn import QuickProducts
from balustrade.nmt.decoding import length_limit
from balustrade.scoring.bleu import resampled_bleu
from balustrade.statistics.bootstrap import Floats

# The label that transformers and torch leave out of a loss.
IGNORED = -100


class PretrainedTranslationTask(Task):
    def __init__(self, model: Loaded, bitext: Material) -> None:
        self._model, self._encoder = model, model.network.get_encoder()
        self._as_words, self._products = bool(bitext.trees), QuickProducts()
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
            with self.layers.cut(cells[batch]), self._products:
                losses[batch] = self._losses(source, [self._targets[index]] * len(batch))
        return losses

    def run(self) -> Measured:
        losses, translations = np.empty(len(self.items)), [""] * len(self.items)
        with torch.inference_mode(), self._products:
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
