"""Training and greedy translation, against JoeyNMT with the same model, weights and data."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
import yaml

from balustrade.corpus.subwords import EOS, EncodedSentences, Subwords
from balustrade.corpus.tokenise import detokenise, tokenise
from balustrade.nmt.batches import Bitext, epoch_batches
from balustrade.nmt.model import Transformer, seeded_transformer
from balustrade.nmt.settings import Architecture, Recipe
from balustrade.nmt.step import Trainer, cpu_has_bfloat16
from balustrade.nmt.training import batch_stream, keep_freed_memory
from balustrade.nmt.translator import translate
from balustrade.pipeline.loading import load_configs
from balustrade.pipeline.variants import BASE
from balustrade.scoring.bleu import bleu
from balustrade.support.devices import torch_threads
from balustrade.support.text import read_lines
from benchmarks.joeynmt_client import Joey
from benchmarks.setting import ROOT, MissingError, Setting, median_of, report, require_equal, timed

LANGUAGES = "en", "de"
ROUNDS = 3
# About the paper's 30 sentences.
PAPER_BATCH_TOKENS = 1200
GOAL, CHECKS = 25, 16
MULTI30K_MODEL = Architecture(
    3,
    1,
    heads=4,
    width=96,
    feed_forward=128,
    dropout=0.0,
    initial_weights="torch",
    attention_biases=True,
)
# Each recipe's length is about the least that reaches the goal. Adam's rate, batch and warm-up were
# the best of three on the validation set.
ADAM = {
    "optimiser": "adam",
    "epochs": 2.2,
    "batch_size": 512,
    "learning_rate": 4e-3,
    "warmup_steps": 400,
}
MUON = {
    "optimiser": "muon",
    "epochs": 1.5,
    "batch_size": 1024,
    "learning_rate": 16e-3,
    "muon_rate": 0.025,
}


def preset(name: str) -> tuple[Architecture, Recipe, int]:
    """A config's model, recipe and vocabulary."""
    written = yaml.safe_load((ROOT / f"config/{name}.yaml").read_text())
    config = load_configs(written, ROOT / "config/config.yaml")[BASE]
    size = config.subwords.size or 4000  # both sides of a benchmark share one vocabulary
    return config.model.architecture(), config.training.recipe("en-de", 1), size


@dataclass(frozen=True)
class Corpus:
    subwords: Subwords
    training: Bitext
    development: Bitext
    references: list[str]

    @classmethod
    def read(cls, training: list[Path], development: list[Path], held: int | None) -> "Corpus":
        words = [
            [tokenise(line, language) for line in islice(read_lines(path), most)]
            for paths, most in ((training, None), (development, held))
            for path, language in zip(paths, LANGUAGES, strict=True)
        ]
        subwords = Subwords.learn(words[0] + words[1], preset("config")[2])
        ids = [
            EncodedSentences.of(subwords.encode(line.split()) for line in side) for side in words
        ]
        references = list(islice(read_lines(development[1]), held))
        return cls(subwords, Bitext(*ids[:2]), Bitext(*ids[2:]), references)

    def bleu(self, translations: list[list[int]]) -> float:
        lines = [detokenise(self.subwords.decode(ids), LANGUAGES[1]) for ids in translations]
        return float(bleu(lines, self.references, lines, LANGUAGES, tokenised=False).score.value)


class Ours:
    def __init__(
        self, model: Transformer, recipe: Recipe, data: Bitext, steps: int, graphs: bool = True
    ) -> None:
        keep_freed_memory()
        self.trainer, self.data = Trainer(model, recipe, steps, graphs), data
        self._batches = batch_stream(data, recipe)
        self.operations = 0.0

    def train(self, steps: int) -> tuple[float, int]:
        batches = list(islice(self._batches, steps))

        def run() -> None:
            for batch in batches:
                self.trainer.update(self.data, batch)
            self.trainer.recent_loss()  # waits for a GPU

        rows = np.concatenate(batches)
        source, target = self.data.source.lengths[rows], self.data.target.lengths[rows]
        self.operations += _operations(self.trainer.model, source, target)
        return timed(run)[0], int(target.sum())


def _operations(model: Transformer, source: np.ndarray, target: np.ndarray) -> float:
    """Of the matrix products in the forward and backward passes, for real subwords alone."""
    shape, width = model.shape, model.shape.width
    layer = 4 * width + 2 * shape.feed_forward
    encoder = shape.encoder_layers * source * (layer + 2 * source)
    decoder = target * (layer + 2 * width + target + 2 * source) + 2 * width * source
    output = len(model.embedding.weight) * target
    return float(6 * width * (encoder + shape.decoder_layers * decoder + output).sum())


def _product_rate(dtype: torch.dtype) -> float:
    matrix = torch.randn(2048, 2048).to(dtype)
    return 2 * 2048**3 / median_of(5, lambda: matrix @ matrix)[0]


def kernels(setting: Setting) -> None:
    """Our CPU kernels against plain torch, in processor time on one thread."""
    files = [next(setting.input("data/europarl").glob(f"three-way.{each}*")) for each in LANGUAGES]
    corpus = Corpus.read(files, files, 64)
    for name, steps in ("config", 30), ("reproduce", 2):
        shape, recipe, _ = preset(name)
        seconds = {}
        for own in True, False:
            model = seeded_transformer(shape, len(corpus.subwords), 1)
            side = Ours(model, replace(recipe, cpu_kernels=own), corpus.training, 1000)
            with torch_threads(1):
                side.train(1)
                started = time.process_time()
                side.train(ROUNDS * steps)
            seconds[own] = time.process_time() - started
        ratio = f"ratio {seconds[False] / seconds[True]:.2f}"
        report(
            f"The model of {name}.yaml",
            f"{seconds[True]:.1f} s against {seconds[False]:.1f}",
            ratio,
        )


def training(setting: Setting) -> None:
    files = [next(setting.input("data/europarl").glob(f"three-way.{each}*")) for each in LANGUAGES]
    corpus = Corpus.read(files, files, 64)
    if setting.device == "cuda":
        return _on_gpu(corpus)
    # The workflow gives the default model one core, and a large model all that there are.
    for name, threads, steps in (("config", 1, 40), ("paper", setting.cores, 3)):
        torch.set_num_threads(threads)
        for precision in ["float32"] + ["bfloat16"] * cpu_has_bfloat16():
            _throughput(setting, corpus, name, precision, steps)
    return None if cpu_has_bfloat16() else report("bfloat16", "missing: a CPU that has it")


def _throughput(setting: Setting, corpus: Corpus, name: str, precision: str, steps: int) -> None:
    shape, recipe, _ = preset(name)
    recipe = replace(recipe, optimiser="adam", learning_rate=3e-4, precision=precision)
    shape = replace(shape, attention_biases=True)  # JoeyNMT cannot do without
    # Over a few steps, the mean size of such batches would be left to chance.
    if recipe.batch_unit == "sentences":
        recipe = replace(recipe, batch_unit="tokens", batch_size=PAPER_BATCH_TOKENS)
    model = seeded_transformer(shape, len(corpus.subwords), recipe.seed)
    total = (ROUNDS + 1) * steps
    ours = Ours(model, recipe, corpus.training, total)
    sides: list[Ours | Joey] = [ours]
    with ExitStack() as stack:
        try:
            joey = Joey(setting, model, recipe, corpus.training, corpus.development, total)
            sides.append(stack.enter_context(joey))
            losses = ours.trainer.development_loss(corpus.development), joey.loss()
            tolerance = 1e-4 if precision == "float32" else 2e-2
            require_equal(f"the losses {losses}", abs(losses[0] - losses[1]) < tolerance, True)
            notes = ["loss of the same weights: ours {:.5f}, JoeyNMT {:.5f}".format(*losses)]
        except MissingError as missing:
            notes = [f"missing: {missing}"]
        for side in sides:
            side.train(-(-steps // 3))
        ours.operations = 0
        rounds = np.array([[side.train(steps) for side in sides] for _ in range(ROUNDS)])
    seconds, tokens = rounds.sum(axis=0).T
    rates, peak = tokens / seconds, _product_rate(ours.trainer.dtype)
    lines = [
        f"{who} {rate:,.0f} target subwords a second, {count / ROUNDS / steps:.0f} in a batch"
        for who, rate, count in zip(("ours", "JoeyNMT"), rates, tokens, strict=False)
    ]
    share = ours.operations / seconds[0] / peak
    report(
        f"Training {shape.encoder_layers}+{shape.decoder_layers} layers of width {shape.width}, "
        f"{precision}, {torch.get_num_threads()} threads",
        *lines,
        *(f"ratio {rates[0] / theirs:.2f}" for theirs in rates[1:]),
        f"ours reaches {share:.0%} of the measured {peak / 1e9:.0f} GFLOPS",
        *notes,
    )


def _on_gpu(corpus: Corpus) -> None:
    if not torch.cuda.is_available():
        raise MissingError("a GPU that torch can use")
    shape, recipe, vocabulary = preset("paper")
    steps = len(epoch_batches(corpus.training, recipe, 0))
    lines, rates = [], []
    for name, graphs in (("kernel by kernel", False), ("with graphs", True)):
        model = seeded_transformer(shape, vocabulary, recipe.seed).cuda()
        ours = Ours(model, recipe, corpus.training, 3 * steps, graphs)
        torch.cuda.reset_peak_memory_stats()
        ours.train(2 * steps if graphs else 20)  # meets nearly every shape of batch
        seconds, tokens = ours.train(steps)
        rates.append(tokens / seconds)
        lines.append(
            f"{name}: {rates[-1]:,.0f} target subwords a second, {1000 * seconds / steps:.1f} ms "
            f"a step, {torch.cuda.max_memory_reserved() / 1e9:.1f} GB reserved"
        )
        dtype = ours.trainer.dtype
        del model, ours
        torch.cuda.empty_cache()
    title = f"Training the paper's model on {torch.cuda.get_device_name()}, {dtype}"
    report(title, *lines, f"ratio {rates[1] / rates[0]:.1f}")


def learning(setting: Setting) -> None:
    """The time to a BLEU of 25 on Multi30k, and then the speed of translating with that model."""
    folder = setting.input("data/multi30k")
    files = ([folder / f"{part}.{each}.gz" for each in LANGUAGES] for part in ("train", "val"))
    corpus = Corpus.read(*files, None)
    sources = corpus.development.source
    torch.set_num_threads(1)
    shape, (_, default, vocabulary) = MULTI30K_MODEL, preset("config")
    title, times = f"Time to BLEU {GOAL} on Multi30k en-de, 1 thread", {}
    for name, changes in (("ours", MUON), ("ours with JoeyNMT's recipe", ADAM)):
        recipe = replace(default, max_length=64, **changes)
        steps = round(recipe.epochs * len(epoch_batches(corpus.training, recipe, 0)))
        model = seeded_transformer(shape, vocabulary, recipe.seed)
        ours = Ours(model, recipe, corpus.training, steps)
        times[name] = _race(name, ours, steps, lambda m=model: corpus.bleu(translate(m, sources)))
    seconds, translations = median_of(3, lambda: translate(model, sources))
    speed = f"ours {len(sources) / seconds:.0f} sentences a second"
    try:
        untrained = seeded_transformer(shape, vocabulary, recipe.seed)
        joey = Joey(setting, untrained, recipe, corpus.training, corpus.development, steps)
    except MissingError as missing:
        return report("Greedy translation, 1 thread", speed, f"missing: {missing}")
    with joey:
        theirs = _race("JoeyNMT", joey, steps, lambda: corpus.bleu(joey.translate(32)[1]))
        report(title, *(f"ratio for {name}: {theirs / own:.2f}" for name, own in times.items()))
        joey.load(model)
        runs = {size: joey.translate(size) for size in (8, 16, 32, 64, 128)}
    size = min(runs, key=lambda size: runs[size][0])
    # The two stop a translation that does not end at different lengths.
    same = sum(
        [*own, EOS] == other if other[-1] == EOS else own[: len(other)] == other[: len(own)]
        for own, other in zip(translations, runs[size][1], strict=True)
    )
    require_equal("the translations", same, len(sources))
    return report(
        "Greedy translation, 1 thread",
        speed,
        f"JoeyNMT {len(sources) / runs[size][0]:.0f}, at its best batch size ({size})",
        f"ratio {runs[size][0] / seconds:.1f}; all {same} translations are equal",
    )


def _race(name: str, side: Ours | Joey, steps: int, score: Callable[[], float]) -> float:
    """Seconds of training until the validation set's BLEU is first seen at the goal, or NaN."""
    seconds = 0.0
    for check in range(1, CHECKS + 1):
        seconds += side.train(steps * check // CHECKS - steps * (check - 1) // CHECKS)[0]
        if (reached := score()) >= GOAL:
            break
    report(name, f"BLEU {reached:.1f} after {seconds:.0f} s and {steps * check // CHECKS} steps")
    return seconds if reached >= GOAL else float("nan")
