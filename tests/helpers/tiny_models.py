"""Tiny Hugging Face models of each family, with real tokenisers learnt on the spot."""

import json

import sentencepiece
import tokenizers
import torch
import transformers as hf
from tokenizers import models, normalizers, pre_tokenizers, processors, trainers

from helpers.examples import toy_sentences

TEXT = [text for texts, _ in toy_sentences(60, seed=0) for text in texts] + [
    "translate : , ! ( ) x"
]
SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}
SEQUENCE_SIZES = {"d_model": 16, "encoder_layers": 2, "decoder_layers": 1, "pad_token_id": 1}
SEQUENCE_SIZES |= {f"{side}coder_attention_heads": 2 for side in ("en", "de")}
SEQUENCE_SIZES |= {f"{side}coder_ffn_dim": 16 for side in ("en", "de")}
POSITIONS = {"max_position_embeddings": 64}

# Each one's subwords, the frame around a sentence, its config and that config's sizes.
FAMILIES = {
    "bert": ("wordpiece", "<s> $A </s>", hf.BertConfig, SIZES | POSITIONS),
    "roberta": ("bytes", "<s> $A </s>", hf.RobertaConfig, SIZES | POSITIONS),
    "xlm-roberta": ("unigram", "<s> $A </s>", hf.XLMRobertaConfig, SIZES | POSITIONS),
    "t5": (
        "unigram",
        "$A </s>",
        hf.T5Config,
        {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 2, "num_heads": 2},
    ),
    "bart": ("bytes", "<s> $A </s>", hf.BartConfig, SEQUENCE_SIZES | POSITIONS),
    "mbart": ("unigram", "$A </s> en_XX", hf.MBartConfig, SEQUENCE_SIZES | POSITIONS),
    "marian": (
        None,
        None,
        hf.MarianConfig,
        SEQUENCE_SIZES | POSITIONS | {"decoder_start_token_id": 1},
    ),
    "gpt2": (
        "bytes",
        "$A",
        hf.GPT2Config,
        {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_positions": 64},
    ),
}
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "en_XX"]


def _fast_tokeniser(kind, frame):
    options = {"special_tokens": SPECIAL, "show_progress": False}
    if kind == "wordpiece":
        learnt = tokenizers.Tokenizer(models.WordPiece(unk_token="<unk>"))
        learnt.normalizer = normalizers.BertNormalizer(lowercase=True)
        learnt.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(vocab_size=110, **options)
    elif kind == "bytes":
        learnt = tokenizers.Tokenizer(models.BPE())
        learnt.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(vocab_size=340, initial_alphabet=alphabet, **options)
    else:
        learnt = tokenizers.Tokenizer(models.Unigram())
        learnt.normalizer, learnt.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(vocab_size=90, unk_token="<unk>", **options)
    learnt.train_from_iterator(TEXT, trainer)
    numbered = [(token, index) for index, token in enumerate(SPECIAL)]
    learnt.post_processor = processors.TemplateProcessing(single=frame, special_tokens=numbered)
    names = {"pad_token": "<pad>", "unk_token": "<unk>", "bos_token": "<s>"}
    names["sep_token" if kind == "wordpiece" else "eos_token"] = "</s>"
    return hf.PreTrainedTokenizerFast(tokenizer_object=learnt, **names)


def _marian_tokeniser(folder):
    path = folder / "learnt.spm"
    with path.open("wb") as file:
        options = {
            "model_writer": file,
            "vocab_size": 60,
            "hard_vocab_limit": False,
            "minloglevel": 2,
        }
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(TEXT), **options)
    learnt = sentencepiece.SentencePieceProcessor(str(path))
    pieces = ["</s>", "<pad>", "<unk>", ">>de<<", *map(learnt.id_to_piece, range(3, len(learnt)))]
    (folder / "pieces.json").write_text(json.dumps({piece: i for i, piece in enumerate(pieces)}))
    return hf.MarianTokenizer(str(path), str(path), str(folder / "pieces.json"))


def build(family, folder):
    kind, frame, config, sizes = FAMILIES[family]
    folder.mkdir(parents=True)
    tokeniser = _fast_tokeniser(kind, frame) if kind else _marian_tokeniser(folder)
    tokeniser.save_pretrained(folder)
    save_random(config(vocab_size=len(tokeniser), **sizes), folder)
    return folder


def save_random(config, folder, seed=0):
    torch.manual_seed(seed)
    model = hf.AutoModel.from_config(config)
    with torch.no_grad():  # or every head would be flat
        for weights in model.parameters():
            weights += 0.3 * torch.randn_like(weights)
    model.save_pretrained(folder)


def save_twinless(folder):
    """MobileBERT embeds each subword with its neighbours, so it has no context-free twin."""
    sizes = {"embedding_size": 8, "intra_bottleneck_size": 8, "num_feedforward_networks": 1}
    save_random(hf.MobileBertConfig(**SIZES, **POSITIONS, **sizes, vocab_size=340), folder)
