"""Estimates of memory, time and disk space, worked out from the config's sizes."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from balustrade.nmt.settings import Recipe
from balustrade.pipeline.config import Config
from balustrade.pipeline.pretrained import BYTES, LARGE, Location, ModelSize, model_size
from balustrade.pipeline.variants import Pretrained, Variant
from balustrade.support.limits import PACKED_MB
from balustrade.treebanks.reading import Treebank

# Rows in the largest bitext of each built-in corpus.
ROWS = {"comtrans": 35_000, "europarl": 2_010_000}
BYTES_PER_LINE = 150
COMPRESSION_RATIO = 3.5
SUBWORDS_PER_SENTENCE = 32

# Cautious rates, in floating-point operations a second.
CPU_CORE_RATE = 20e9
GPU_RATE = 10e12
# However small its batch, a step on a GPU takes this long for each layer to launch its kernels.
GPU_LAYER_SECONDS = 0.005
# A model with fewer weights runs best with one core a job, and many jobs side by side.
SMALL_MODEL = 5_000_000

# On a CPU, a pretrained model with more weights gets several cores.
HUGE_MODEL = 1_000_000_000
# Loading holds some weights twice, and attention waits in memory until it is written.
LOADING_MARGIN, WAITING_MB = 1.25, 1000
# A dump with up to so many matrices is scored within a minute.
SMALL_DUMP = 50_000
# With fewer heads, a search ends in seconds.
MANY_HEADS = 64

# A job's own process, with its kernels compiled. docs/performance.md has the measured peaks.
PYTHON_MB, FITTING_MB, TORCH_MB, CUDA_MB = 400, 700, 850, 3000
# On a cluster, each job also holds two processes of Snakemake.
SNAKEMAKE_MB = 350
# A job asks for a third more than it needs, up to this much. Large needs have margins of their own.
MOST_SPARE_MB = 1000
MIN_MINUTES = 10
TIME_MARGIN = 2

# A masking test's trials besides the random ones: intact, the chosen heads, the diagonal heads.
FIXED_TRIALS = 3
# Passes over a sentence to cut: intact, and two for all arcs, for each relation and each length.
CUT_PASSES = 15

SUBWORDS_PER_WORD = 1.25
# The dumps that `report` keeps of a model: itself, its untrained one, and its context-free twin.
DUMPS = 3
# The results that are no dumps, for each model and for each step.
OTHER_BYTES, STEP_BYTES = 30e6, 1e6


@dataclass(frozen=True)
class Need:
    """What one job is expected to use. `mem_mb` and `minutes` add the margins."""

    megabytes: float
    seconds: float = 0
    threads: int = 1

    def mem_mb(self, attempt: int) -> int:
        needed = self.megabytes + SNAKEMAKE_MB
        asked = needed + min(needed / 3, MOST_SPARE_MB)
        return math.ceil(asked * _growth(attempt) / 100) * 100

    def minutes(self, attempt: int) -> int:
        return math.ceil((MIN_MINUTES + TIME_MARGIN * self.seconds / 60) * _growth(attempt))


def _growth(attempt: int) -> float:
    """Return the factor for a retry. It stops at 3, since most retries are pre-emptions."""
    return min(1 + (attempt - 1) / 2, 3)


class Sizes:
    """The sizes in a config. Each method estimates the `Need` of one kind of job from them."""

    def __init__(self, config: Config, gpu: bool) -> None:
        self.config, self.gpu = config, gpu
        self.cuda_mb = CUDA_MB if gpu else 0
        corpus, model = config.corpus, config.model
        files = [Path(path).expanduser() for group in corpus.files for path in group.values()]
        self.rows = ROWS.get(corpus.source) or max(map(_lines, files), default=0)
        self.training_rows = min(self.rows, corpus.max_training or self.rows)
        self.vocabulary, target_size = config.subwords.sizes()
        width, inner = model.width, model.feed_forward
        self.layers = model.encoder_layers + model.decoder_layers
        self.heads = model.encoder_layers * model.heads
        self.small_dumps = (
            not config.pretrained and self.heads * config.extraction.sentences <= SMALL_DUMP
        )
        """Whether the jobs that read a dump are light enough for a cluster's login node."""
        self.model, self.precision = LARGE, "float32"
        # Until `of_system` says which one a job reads, each pretrained model counts as a large one.
        if config.pretrained:
            largest_pool = max([1, *(len(pool) for pool in config.pools.values() if pool)])
            self.heads = max(self.heads, largest_pool * LARGE.heads)
        attentions = self.layers + model.decoder_layers
        in_layers = width * (4 * width * attentions + 2 * inner * self.layers)
        self.weights = in_layers + width * (self.vocabulary + (target_size or 0))
        # Those that every position is multiplied by. The source's embeddings are only looked up.
        self.active_weights = in_layers + width * (target_size or self.vocabulary)
        self.threads = 1
        if self.active_weights >= SMALL_MODEL:
            self.threads = 2 if gpu else 8

    def of_system(self, models: Sequence[ModelSize], precision: str = "float32") -> Self:
        """Return the sizes for a pretrained model or a pool; or with no model, for a translator."""
        own, translator = copy.copy(self), self.config.model
        own.heads = translator.encoder_layers * translator.heads
        own.model = replace(LARGE, states=(translator.encoder_layers + 1) * translator.width)
        if models:
            own.heads = sum(each.heads for each in models)
            own.model, own.precision = models[0], precision
        return own

    def light(self) -> Need:
        return Need(PYTHON_MB)

    def corpus(self) -> Need:
        """Intersecting and splitting hold the text in memory."""
        lines = self.rows * len(self.config.languages)
        return Need(PYTHON_MB + lines * 500e-6, lines * 30e-6)

    def text(self) -> Need:
        """Return the need of a pass over one language's training text."""
        return Need(PYTHON_MB + self.training_rows * 500e-6, self.training_rows * 1e-3)

    def subwords(self) -> Need:
        lines = self.training_rows * len(self.config.languages)
        return Need(PYTHON_MB + lines * 1e-3, lines * 20e-6 + self.vocabulary * 5e-3)

    def training(self, recipe: Recipe) -> Need:
        sentences = recipe.epochs * self.training_rows
        tokens = sentences * min(SUBWORDS_PER_SENTENCE, recipe.max_length)
        by_sentences = recipe.batch_unit == "sentences"
        steps = (sentences if by_sentences else tokens) / recipe.batch_size
        # Weights, gradients, Adam's two moments, and a checkpoint's copy of three of those.
        megabytes = self.weights * 4 * 7 / 1e6
        if not self.gpu:
            model = self.config.model
            positions = recipe.batch_size * (recipe.max_length if by_sentences else 1)
            floats = 30 * model.width + 4 * model.feed_forward
            floats += 6 * model.heads * recipe.max_length
            megabytes += positions * self.layers * floats * 4 / 1e6
        return self._torch(megabytes, 6 * self.active_weights * tokens, steps)

    def translating(self) -> Need:
        return self._inference(self.config.corpus.evaluation)

    def dumping(self) -> Need:
        return self._inference(self.config.extraction.sentences)

    def _inference(self, sentences: int) -> Need:
        operations = 2 * self.active_weights * sentences * SUBWORDS_PER_SENTENCE
        return self._torch(self.weights * 4 * 4 / 1e6, operations, sentences)

    def initialising(self) -> Need:
        return Need(TORCH_MB + self.weights * 4 * 4 / 1e6)

    def pretrained(self) -> Need:
        """Return the need of a dump. A twin's weights are drawn in main memory, GPU or not."""
        weights, extraction = self.model.weights, self.config.extraction
        megabytes = LOADING_MARGIN * weights * BYTES[self.precision] / 1e6
        megabytes += min(PACKED_MB, megabytes)
        # A batch has up to four of the longest sentences, and is copied on its way out.
        megabytes += WAITING_MB + 4 * self.heads * extraction.max_length**2 * 12 / 1e6
        threads = 8 if weights > HUGE_MODEL and not self.gpu else 1
        operations = 2 * weights * extraction.sentences * SUBWORDS_PER_SENTENCE
        seconds = operations / (GPU_RATE if self.gpu else CPU_CORE_RATE * threads)
        # Reading or drawing the weights, and writing the dump.
        seconds += weights * 30e-9 + self.trees().seconds
        return Need(TORCH_MB + self.cuda_mb + megabytes, seconds, threads)

    def parsing(self) -> Need:
        """Return the need of a parser, which may take seconds for a sentence on a CPU."""
        return Need(6000 + self.cuda_mb, 3 * self.config.corpus.evaluation, 2)

    @property
    def _sentence_mb(self) -> float:
        """The longest sentence's attention, a copy of some heads, and its charts."""
        return self.heads * self.config.extraction.max_length**2 * 12 / 1e6

    def trees(self) -> Need:
        seconds = self.config.extraction.sentences * self.heads * 200e-6
        return Need(PYTHON_MB + self._sentence_mb, seconds)

    def scoring(self) -> Need:
        """Return the need of a pass with every method, protocol and control, or head by head."""
        trees, analysis = self.trees(), self.config.analysis
        counts = self.config.extraction.sentences * self.heads * 600e-6
        passes = (len(analysis.protocols) + 1) * (len(analysis.controls) + 1)
        return Need(PYTHON_MB + 3 * self._sentence_mb + counts, trees.seconds * passes)

    def selection(self) -> Need:
        trees, first = self.trees(), self.config.selection.sentences
        megabytes = trees.megabytes + first * self.heads * 1e-3
        seconds = 2 * trees.seconds + first * self.heads**2 * 5e-6
        return Need(megabytes, seconds, 1 if self.heads < MANY_HEADS else 8)

    def fitting(self) -> Need:
        """Return the need of fitting, which holds up to 14 bytes for each cell of attention."""
        trees, first = self.trees(), self.config.fitting.sentences
        cells = first * self.heads * SUBWORDS_PER_SENTENCE**2
        seconds = 10 * trees.seconds + cells * 2e-6 + first * self.heads**2 * 5e-6
        # The states are held in 16 bits. The probes of all layers take about as much again.
        states = first * SUBWORDS_PER_SENTENCE * self.model.states
        megabytes = FITTING_MB + 3 * self._sentence_mb + cells * 14e-6 + states * 4e-6
        return Need(megabytes, seconds + states * 1e-6)

    def step(self) -> Need:
        """Return the need of dumping and fitting a model and its context-free twin, in turn."""
        dump, fit = self.pretrained(), self.fitting()
        return Need(dump.megabytes + fit.megabytes, 2 * (dump.seconds + fit.seconds), dump.threads)

    def analysis(self) -> Need:
        """Return the need of every method under every protocol. Most weigh each span and head."""
        one, analysis = self.selection(), self.config.analysis
        spans = self.config.selection.sentences * self.heads * SUBWORDS_PER_SENTENCE**2
        runs = (len(analysis.protocols) + 1) * (len(analysis.methods) + 1)
        megabytes = PYTHON_MB + 3 * (one.megabytes - PYTHON_MB) + spans * 8e-6
        return Need(megabytes, one.seconds * runs)

    def masking(self) -> Need:
        """A translator reads each sentence twice in a trial: for its loss, and to translate it."""
        return self._trials(self.translating(), passes=2)

    def masking_pretrained(self) -> Need:
        """A masked language model reads each sentence once for each of its subwords."""
        dumps = self.config.masking.limit / self.config.extraction.sentences
        return self._trials(self.pretrained(), passes=SUBWORDS_PER_SENTENCE * dumps)

    def _trials(self, one_pass: Need, passes: float) -> Need:
        masking = self.config.masking
        trials = math.ceil((FIXED_TRIALS + masking.random_sets) / masking.jobs)
        return replace(one_pass, seconds=one_pass.seconds * passes * trials)

    def cutting(self) -> Need:
        """Every model counts as a masked language model. The jobs divide the sentences."""
        masking, dump = self.config.masking, self.pretrained()
        dumps = masking.limit / masking.jobs / self.config.extraction.sentences
        return replace(dump, seconds=dump.seconds * dumps * CUT_PASSES * SUBWORDS_PER_SENTENCE)

    def _torch(self, megabytes: float, operations: float, launches: float) -> Need:
        if self.gpu:
            seconds = max(operations / GPU_RATE, launches * self.layers * GPU_LAYER_SECONDS)
        else:
            seconds = operations / (CPU_CORE_RATE * self.threads)
        return Need(TORCH_MB + self.cuda_mb + megabytes, seconds, self.threads)


def _lines(path: Path) -> int:
    """Guess from the file's size, since planning a run must not read a corpus."""
    ratio = COMPRESSION_RATIO if path.suffix in (".gz", ".xz", ".bz2") else 1
    return math.ceil(path.stat().st_size * ratio / BYTES_PER_LINE)


@dataclass(frozen=True)
class Forecast:
    """The bytes that a `report` will need."""

    memory: float
    """Of the largest job. As many jobs as there are cores run at once."""
    results: float
    downloads: float
    """These go to the hub's cache."""


def forecast(variant: Variant, cores: int) -> Forecast:
    """Estimate a report's memory and disk space, before anything is fetched or run."""
    memory = results = downloads = 0.0
    lengths = list(_lengths(variant))
    cells, words = sum(each**2 for each in lengths), sum(lengths) / SUBWORDS_PER_WORD
    for model in variant.pretrained.values():
        size, missing = _look_up(model)
        sizes = Sizes(variant.config, gpu=False).of_system([size], model.precision)
        jobs = [sizes.step()] if model.steps else [sizes.pretrained(), sizes.fitting()]
        memory = max(memory, *(1e6 * job.megabytes for job in jobs))
        dumps = DUMPS + min(cores, len(model.steps))
        results += dumps * 4 * size.heads * cells + OTHER_BYTES + STEP_BYTES * len(model.steps)
        if variant.config.extraction.states != "none":
            results += 2 * size.states * words
        downloads += sum(_look_up(s)[1] for s in model.at_each_step()) if model.steps else missing
    return Forecast(memory, results, downloads)


def _lengths(variant: Variant) -> Iterator[float]:
    """Yield the likely number of subwords in each sentence of each language."""
    extraction = variant.config.extraction
    for source in variant.references.values():
        if not (files := source.own_files()):
            yield from [SUBWORDS_PER_SENTENCE] * extraction.sentences
            continue
        trees = Treebank(*files, encoding=source.encoding)
        lengths = (SUBWORDS_PER_WORD * len(tree.words) + 1 for tree in trees if tree.words)
        readable = (length for length in lengths if length <= extraction.max_length)
        yield from islice(readable, extraction.sentences)


def _look_up(model: Pretrained) -> tuple[ModelSize, int]:
    """Return a model's size, and how many of its bytes are still to be downloaded."""
    if model.folder:
        return model_size(Location(str(model.folder), None)), 0
    import huggingface_hub as hub  # slow to import
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        config = hub.hf_hub_download(model.model, "config.json", revision=model.revision)
        folder = Path(config).parent
        size = model_size(Location(str(folder), None))
        for weights in "model*.safetensors", "pytorch_model*.bin":
            if any(folder.glob(weights)):
                return size, 0
            with disable_progress_bars():
                files = hub.snapshot_download(
                    model.model, revision=model.revision, allow_patterns=weights, dry_run=True
                )
            if missing := sum(file.file_size or 0 for file in files):
                return replace(size, weights=int(missing / size.stored_bytes)), missing
    except Exception:  # the hub's errors share no base class, and the job that fetches reports them
        pass
    return ModelSize(0, 0), 0
