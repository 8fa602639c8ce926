"""Tiny models with their output layers, and a toy in which one head does the task."""

import functools
import json
import random

import tokenizers
import torch
import transformers as hf

from helpers import recent_models
from helpers.tiny_models import FAMILIES, POSITIONS, SIZES, _fast_tokeniser

_SIZES = SIZES | POSITIONS | {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
_T5_TOKENS = {"pad_token_id": 1, "decoder_start_token_id": 1, "eos_token_id": 2}
_MARIAN = {"eos_token_id": 2, "max_position_embeddings": 256}
_FRAMED, _STARTED, _BARE = "<s> $A </s>", "<s> $A", "$A"

# As in `tiny_models.FAMILIES`. Each has two layers that attend, with two heads each.
MASKED = {name: FAMILIES[name] for name in ("bert", "roberta", "xlm-roberta")} | {
    "distilbert": ("wordpiece", _FRAMED, hf.DistilBertConfig, _SIZES | {"hidden_dim": 16}),
    # Its second layer sees only two positions to each side.
    "modernbert": ("bytes", _FRAMED, hf.ModernBertConfig, _SIZES | {"local_attention": 4}),
}
CAUSAL = {
    "gpt2": FAMILIES["gpt2"],
    "gpt_neox": ("bytes", _BARE, hf.GPTNeoXConfig, _SIZES),
    "llama": ("bytes", _STARTED, hf.LlamaConfig, _SIZES),
    # It adds positions to its scores, so zero queries would not make it uniform.
    "bloom": ("bytes", _BARE, hf.BloomConfig, _SIZES),
}
# They have a part for pictures. Qwen 3.5, a hybrid, has one too.
MULTIMODAL = ["gemma3", "mistral3"]
TRANSLATORS = {
    "t5": (*FAMILIES["t5"][:3], FAMILIES["t5"][3] | _T5_TOKENS),
    "bart": FAMILIES["bart"],
    "marian": ("unigram", "$A </s>", hf.MarianConfig, FAMILIES["marian"][3] | _MARIAN),
}
OTHERS = {
    "mbart": FAMILIES["mbart"],
    # Its layers share their weights.
    "albert": ("wordpiece", _FRAMED, hf.AlbertConfig, _SIZES),
    # It embeds each subword with its neighbours.
    "mobilebert": (
        "wordpiece",
        _FRAMED,
        hf.MobileBertConfig,
        _SIZES | {"embedding_size": 8, "intra_bottleneck_size": 8, "num_feedforward_networks": 1},
    ),
    # Only its second layer attends.
    "lfm2": (
        "bytes",
        _STARTED,
        hf.Lfm2Config,
        _SIZES | {"num_key_value_heads": 1, "layer_types": ["conv", "full_attention"]},
    ),
}


@functools.cache
def _tokeniser(kind, frame):
    tokeniser = _fast_tokeniser(kind, frame)
    tokeniser.add_special_tokens({"mask_token": "<mask>"})
    return tokeniser


def language_model(family):
    """Return a model and its tokeniser."""
    if family not in MASKED | CAUSAL | TRANSLATORS | OTHERS:
        return recent_models.recent_model(family)
    kind, frame, config, sizes = (MASKED | CAUSAL | TRANSLATORS | OTHERS)[family]
    tokeniser = _tokeniser(kind, frame)
    masked = family in (*MASKED, "albert", "mobilebert")
    loader = hf.AutoModelForMaskedLM if masked else hf.AutoModelForCausalLM
    if family in (*TRANSLATORS, "mbart"):
        loader = hf.AutoModelForSeq2SeqLM
    torch.manual_seed(0)
    settings = config(vocab_size=len(tokeniser), **sizes)
    model = loader.from_config(settings, attn_implementation="eager").eval().requires_grad_(False)
    for weights in model.parameters():  # or every head would be flat
        weights += 0.3 * torch.randn_like(weights)
    return model, tokeniser


def save(loaded, folder):
    for part in loaded:
        part.save_pretrained(folder)
    return folder


def word_tokeniser(words):
    vocabulary = {token: index for index, token in enumerate([*words, "<s>", "<unk>"])}
    whole = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    whole.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    return hf.PreTrainedTokenizerFast(tokenizer_object=whole, bos_token="<s>")


LETTERS = "abcdefgh"


def echo_model():
    """Return a GPT-2 that expects each letter to be the one two places before it.

    L1H3 looks one place back, and copies that letter to the output. L2H2 attends to itself, to no
    purpose. All other heads write a little noise.
    """
    tokeniser = word_tokeniser(LETTERS)
    size, width = len(tokeniser), 6 * len(tokeniser)
    config = hf.GPT2Config(vocab_size=size, n_positions=size, n_embd=width, n_layer=2, n_head=6)
    config.tie_word_embeddings = False
    torch.manual_seed(0)
    model = hf.GPT2LMHeadModel(config).eval().requires_grad_(False)
    # The width has a part for the letter, one for its position, and one for the answer.
    letter, position, answer = (slice(part * size, (part + 1) * size) for part in range(3))
    same, body = torch.eye(size), model.transformer
    for weights, part in (body.wte, letter), (body.wpe, position), (model.lm_head, answer):
        weights.weight.zero_()[:, part] = same

    def head(layer, index):
        own = slice((index - 1) * size, index * size)
        attention = body.h[layer - 1].attn
        queries, keys, values = (each[:, own] for each in attention.c_attn.weight.chunk(3, dim=1))
        return queries, keys, values, attention.c_proj.weight[own]

    queries, keys, values, output = head(1, 3)
    queries[position], keys[position] = 3 * same.roll(-1, dims=1), same
    values[letter], output[:, answer] = same, same
    queries, keys, *_ = head(2, 2)
    queries[position], keys[position] = 10 * same, 10 * same
    return model, tokeniser


def echo_pairs(count):
    """Return minimal pairs in BLiMP's format, such as `a b a b a` against `a b a b b`."""
    generator, lines = random.Random(0), []
    for _ in range(count):
        x, y = generator.sample(LETTERS, 2)
        start = f"{x} {y} {x} {y}"
        lines.append(json.dumps({"sentence_good": f"{start} {x}", "sentence_bad": f"{start} {y}"}))
    return "\n".join(lines)
