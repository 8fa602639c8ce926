"""The task of a pretrained encoder-decoder, such as Marian or T5: its loss, and its BLEU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from balustrade.masking.batches import equal_lengths
from balustrade.masking.effects import Measure
from balustrade.masking.families import diagonal_sums, pretrained_layers
from balustrade.masking.material import Material
from balustrade.masking.task import DIAGONAL_SENTENCES, Task, ratio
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
        self._prefix = f"{bitext.prefix.strip()} ".lstrip()
        longest = min(bitext.max_length, model.aligner.limit)
        layers = pretrained_layers(self._encoder, model.name, causal=False)
        super().__init__(
            model.name, layers, bitext, lambda text, side: len(self._ids(text, side)) <= longest
        )
        self._sources = [self._ids(source, 0) for source, _ in self.items]
        self._targets = [self._ids(target, 1) for _, target in self.items]

    def _ids(self, text: str, side: int) -> list[int]:
        """Return the ids of a source sentence (side 0) or of a target sentence (side 1)."""
        given = {"text_target": text} if side else {"text": self._prefix + text}
        return list(self._model.aligner.tokeniser(**given, split_special_tokens=True)["input_ids"])

    def run(self) -> dict[Measure, Floats]:
        losses, translations = np.empty(len(self.items)), [""] * len(self.items)
        with torch.inference_mode(), QuickProducts():
            for batch, source in equal_lengths(self._sources, self._model.network.device):
                losses[batch] = self._losses(source, [self._targets[index] for index in batch])
                for index, text in zip(batch, self._translate(source), strict=True):
                    translations[index] = text
        lengths = np.array([len(target) for target in self._targets], np.float64)
        references = [target for _, target in self.items]
        bleu = resampled_bleu(translations, references) / 100
        return {"loss": ratio(losses, lengths), "bleu": bleu}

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
