"""Starts JoeyNMT with our model, weights and subword ids, and asks it to train or translate."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from balustrade.corpus.subwords import EOS, PAD, UNK, VERSION_ID, EncodedSentences
from balustrade.nmt.batches import Bitext, epoch_batches
from balustrade.nmt.model import Transformer
from balustrade.nmt.settings import Recipe
from balustrade.nmt.step import rate_share
from balustrade.support.files import write_json, write_lines
from benchmarks.setting import MissingError, Setting

# Our names for the weights, and JoeyNMT's.
RENAMED = [
    (r"^(en|de)coder\.(\d+)", r"\1coder.layers.\2"),
    (r"^(en|de)coder_norm", r"\1coder.layer_norm"),
    (r"\.norm\.", ".layer_norm."),
    (r"\.attention\.", ".src_src_att."),
    ("target_norm", "x_layer_norm"),
    ("source_norm", "dec_layer_norm"),
    ("target_attention", "trg_trg_att"),
    ("source_attention", "src_trg_att"),
    ("query", "q_layer"),
    ("output", "output_layer"),
    (r"feed_forward\.0", "feed_forward.layer_norm"),
    (r"feed_forward\.1", "feed_forward.pwff_layer.0"),
    (r"feed_forward\.4", "feed_forward.pwff_layer.3"),
]
# What balustrade's training sets for itself. It speeds JoeyNMT up too.
ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}


class Joey:
    def __init__(
        self,
        setting: Setting,
        model: Transformer,
        recipe: Recipe,
        data: Bitext,
        development: Bitext,
        steps: int,
    ) -> None:
        probe = [
            setting.joeynmt_python,
            "-c",
            "from importlib.metadata import *; version('joeynmt')",
        ]
        if subprocess.run(probe, capture_output=True, check=False).returncode:
            raise MissingError("JoeyNMT 2.3 (--joeynmt-python PATH)")
        self.folder = folder = Path(tempfile.mkdtemp(dir=setting.scratch))
        batches = epoch_batches(data, recipe, 0)
        kept = np.sort(np.concatenate(batches))
        # It batches in the order of the file. Sorted, it translates with little padding, as we do.
        self._order = np.argsort(development.source.lengths, kind="stable")
        for name, bitext, rows in (("train", data, kept), ("dev", development, self._order)):
            _write_ids(folder / f"{name}.src", bitext.source, rows)
            _write_ids(folder / f"{name}.trg", bitext.target, rows)
        _write_ids(folder / "test.src", development.source, self._order)
        write_lines(folder / "vocabulary", map(str, range(VERSION_ID, len(model.embedding.weight))))
        job = {
            "threads": torch.get_num_threads(),
            "rates": [
                recipe.learning_rate * rate_share(recipe, s + 1, steps) for s in range(steps)
            ],
            # Its token batches count padding, so it gets our mean number of sentences.
            "config": _config(folder, model, recipe, round(len(kept) / len(batches))),
        }
        write_json(folder / "job.json", job)
        with (folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                [setting.joeynmt_python, str(Path(__file__).with_name("joeynmt_side.py")), folder],
                env=os.environ | ALLOCATOR,
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self._reply()
        self.load(model)

    def load(self, model: Transformer) -> None:
        weights = {}
        for name, tensor in model.state_dict().items():
            for ours, theirs in RENAMED:
                name = re.sub(ours, theirs, name)
            if name == "embedding.weight":
                table = tensor.clone()
                table[[PAD, UNK]] = table[[UNK, PAD]]
                for owner in ("src_embed.lut", "trg_embed.lut", "decoder.output_layer"):
                    weights[f"{owner}.weight"] = table
            elif stem := name.partition("key_value.weight")[0] * ("key_value" in name):
                for layer, half in zip(("k_layer", "v_layer"), tensor.chunk(2), strict=True):
                    weights[f"{stem}{layer}.weight"] = half
                    weights[f"{stem}{layer}.bias"] = torch.zeros(len(half))
            else:
                weights[name] = tensor
        torch.save(weights, self.folder / "weights.pt")
        self._ask(do="load")

    def loss(self) -> float:
        return self._ask(do="loss")

    def train(self, steps: int) -> tuple[float, int]:
        """The seconds that they took, and their target subwords."""
        reply = self._ask(train=steps)
        return reply["seconds"], reply["tokens"]

    def translate(self, batch_size: int) -> tuple[float, list[list[int]]]:
        """Each translation ends in EOS, unless JoeyNMT stopped it."""
        reply = self._ask(do="translate", batch_size=batch_size)
        special = {"</s>": EOS, "<unk>": UNK, "<pad>": PAD}
        ids = [[int(special.get(piece, piece)) for piece in line] for line in reply["subwords"]]
        return reply["seconds"], [ids[place] for place in np.argsort(self._order)]

    def _ask(self, **request: object) -> Any:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return self._reply()

    def _reply(self) -> Any:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise SystemExit(f"error: JoeyNMT failed:\n{(self.folder / 'log').read_text()[-3000:]}")
        return json.loads(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._process.wait()


def _write_ids(path: Path, sentences: EncodedSentences, rows: Any) -> None:
    lines = zip(sentences.padded(rows).tolist(), sentences.lengths[rows], strict=True)
    write_lines(path, (" ".join(map(str, ids[: length - 1])) for ids, length in lines))


def _config(folder: Path, model: Transformer, recipe: Recipe, sentences: int) -> dict[str, Any]:
    shape = model.shape
    stack = {
        "type": "transformer",
        "num_heads": shape.heads,
        "hidden_size": shape.width,
        "ff_size": shape.feed_forward,
        "dropout": shape.dropout,
        "layer_norm": "pre",
        "embeddings": {"embedding_dim": shape.width, "scale": True, "dropout": shape.dropout},
    }
    side = {"level": "word", "lowercase": False, "voc_file": str(folder / "vocabulary")}
    return {
        "name": "benchmark",
        "model_dir": str(folder),
        "use_cuda": False,
        "data": {
            **{part: str(folder / part) for part in ("train", "dev", "test")},
            "dataset_type": "plain",
            **{language: {"lang": language, **side} for language in ("src", "trg")},
        },
        "testing": {"beam_size": 1, "eval_metrics": []},
        "training": {
            "adam_betas": recipe.adam_betas,
            "scheduling": "warmupinversesquareroot",  # replaced by the job's rates
            "learning_rate_min": 0.0,
            "clip_grad_norm": recipe.clip_norm,
            "label_smoothing": recipe.label_smoothing,
            "normalization": "tokens",
            "batch_size": sentences,
            "epochs": 1000,
            "logging_freq": 1,
            "validation_freq": 1,
        },
        "model": {
            "tied_embeddings": True,
            "tied_softmax": True,
            "encoder": stack | {"num_layers": shape.encoder_layers},
            "decoder": stack | {"num_layers": shape.decoder_layers},
        },
    }
