"""How much memory and disk a `report` will need, before anything is fetched or run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from balustrade.config.systems import Pretrained
from balustrade.planning.model_files import Place
from balustrade.planning.model_size import ModelSize, model_size
from balustrade.planning.runs import Run
from balustrade.planning.sizes import SUBWORDS_PER_SENTENCE
from balustrade.treebanks.reading import Treebank

SUBWORDS_PER_WORD = 1.25
# A model and its two twins.
DUMPS = 3
# The results that are no dumps, for each model and for each step.
OTHER_BYTES, STEP_BYTES = 30e6, 1e6


@dataclass(frozen=True)
class Needs:
    """In bytes."""

    memory: float
    """Of the largest job. As many jobs as there are cores run at once."""
    results: float
    downloads: float
    """These go to the hub's cache."""


def needs_of(run: Run, cores: int) -> Needs:
    memory = results = downloads = 0.0
    cells = sum(_cells(run))
    for model in run.pretrained.values():
        size, missing = _look_up(model)
        sizes = run.sizes.of_system([size], model.precision)
        jobs = [sizes.step()] if model.steps else [sizes.pretrained(), sizes.fitting()]
        memory = max(memory, *(1e6 * job.megabytes for job in jobs))
        dumps = DUMPS + min(cores, len(model.steps))
        results += dumps * 4 * size.heads * cells + OTHER_BYTES + STEP_BYTES * len(model.steps)
        downloads += sum(_look_up(s)[1] for s in model.at_each_step()) if model.steps else missing
    return Needs(memory, results, downloads)


def _cells(run: Run) -> Iterator[float]:
    """Yield the cells of one head's attention over each language's sentences."""
    extraction = run.config.extraction
    for source in run.references.values():
        if not (files := source.own_files()):
            yield extraction.sentences * SUBWORDS_PER_SENTENCE**2
            continue
        trees = Treebank(*files, encoding=source.encoding)
        lengths = (SUBWORDS_PER_WORD * len(tree.words) + 1 for tree in trees if tree.words)
        readable = (length for length in lengths if length <= extraction.max_length)
        yield sum(length**2 for length in islice(readable, extraction.sentences))


def _look_up(model: Pretrained) -> tuple[ModelSize, int]:
    """Return a model's size, and how many of its bytes are still to be downloaded."""
    if model.folder:
        return model_size(Place(str(model.folder), None)), 0
    import huggingface_hub as hub  # slow to import
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        config = hub.hf_hub_download(model.model, "config.json", revision=model.revision)
        folder = Path(config).parent
        size = model_size(Place(str(folder), None))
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
