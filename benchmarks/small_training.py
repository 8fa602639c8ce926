"""Trains the small language model whose curve docs/results.md shows. It takes minutes.

python -m benchmarks.small_training TEXT FOLDER
"""

import sys
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from balustrade.support.text import read_lines

VOCABULARY, BATCH, LENGTH = 4000, 48, 64
SAVED = [8, 16, 32, 64, 128, 256, 512, 1024]


def learn_tokeniser(lines: list[str]) -> PreTrainedTokenizerFast:
    pieces = Tokenizer(models.BPE(unk_token="<unk>"))
    pieces.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.BertPreTokenizer(), pre_tokenizers.Metaspace()]
    )
    learner = trainers.BpeTrainer(vocab_size=VOCABULARY, special_tokens=["<s>", "<unk>"])
    pieces.train_from_iterator(lines, learner)
    pieces.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    return PreTrainedTokenizerFast(tokenizer_object=pieces, bos_token="<s>", unk_token="<unk>")


def train(text: str, folder: Path) -> None:
    torch.manual_seed(1)
    lines = list(read_lines(text))
    tokeniser = learn_tokeniser(lines)
    tokeniser.save_pretrained(folder / "tokeniser")
    stream = torch.tensor([piece for line in tokeniser(lines)["input_ids"] for piece in line])
    rows = stream.unfold(0, LENGTH, LENGTH)
    batches = rows[torch.randperm(len(rows))].split(BATCH)
    shape = {"hidden_size": 128, "intermediate_size": 256, "num_attention_heads": 8}
    model = LlamaForCausalLM(
        LlamaConfig(vocab_size=VOCABULARY, num_hidden_layers=4, bos_token_id=0, **shape)
    )
    matrices = {each: None for each in model.model.layers.parameters() if each.ndim == 2}
    optimisers = [
        torch.optim.Muon(list(matrices), lr=0.01),
        torch.optim.AdamW([each for each in model.parameters() if each not in matrices], lr=0.004),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda n: min((n + 1) / 30, 1 - n / SAVED[-1]))
        for each in optimisers
    ]
    for step, batch in enumerate(batches[: SAVED[-1]], 1):
        loss = model(batch, labels=batch).loss
        model.zero_grad()
        loss.backward()
        for each in *optimisers, *schedules:
            each.step()
        if step in SAVED:
            model.save_pretrained(folder / f"checkpoint-{step}")
            print(f"step {step}: loss {loss.item():.2f}", flush=True)


if __name__ == "__main__":
    train(sys.argv[1], Path(sys.argv[2]))
