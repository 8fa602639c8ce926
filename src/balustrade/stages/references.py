"""Getting each language's reference trees, and choosing the sentences to score."""

from balustrade.config.systems import Pretrained, own_folder
from balustrade.planning.model_files import Place, PretrainedFiles
from balustrade.planning.runs import Job, Run
from balustrade.stages import corpus
from balustrade.treebanks.reference import TRAIN, part_named


def read_treebank(run: Run, language: str) -> Job:
    source = run.references[language]
    fetched = [corpus.downloaded(run, source.dataset)] if source.dataset else []
    settings = {"encoding": source.encoding, "naming": source.naming()}
    return Job({"fetched": fetched}, settings, [*map(str, source.own_files())])


def parse_stanza(run: Run, language: str) -> Job:
    source = run.references[language]
    fetched = corpus.downloaded(run, f"stanza.{language}.{source.stanza_parser}.json")
    own = [*map(str, source.own_files())]
    return Job(
        {"words": corpus.words(run, "eval", language), "models": [] if own else [fetched]},
        {"parser": source.stanza_parser, "models": source.models_folder, "naming": source.naming()},
        own,
    )


def parse_command(run: Run, language: str) -> Job:
    source = run.references[language]
    settings = {"command": source.entry.command, "naming": source.naming()}
    return Job({"words": corpus.words(run, "eval", language)}, settings)


def fetch_pretrained(run: Run, part: str, name: str) -> Job:
    """Return the download of a model, or with the part `tokeniser`, of the tokeniser it names."""
    steps = {step.name: step for each in run.pretrained.values() for step in each.at_each_step()}
    model = (run.pretrained | steps)[name]
    if part == "tokeniser":
        return Job(settings={"model": model.tokeniser, "weights": False}, code=None)
    revision = {"revision": model.revision} if model.revision else {}
    return Job(settings={"model": model.model, **revision}, code=None)


def place(run: Run, model: Pretrained, part: str = "pretrained") -> Place:
    """Return where a model is, or with the part `tokeniser`, the tokeniser that it names."""
    name = str(model.tokeniser) if part == "tokeniser" else model.model
    if own := own_folder(name):
        return Place(str(own), None)
    owner = model.name
    if part == "tokeniser" and owner not in run.pretrained:  # a model's steps share it
        owner = next(key for key, each in run.pretrained.items() if model in each.at_each_step())
    folder = run.folder_of(fetch_pretrained, part=part, name=owner)
    return Place(name, f"{folder}/downloads/{part}.{owner}.json")


def pretrained_files(
    run: Run, model: Pretrained, language: str
) -> tuple[list[str], PretrainedFiles]:
    """Return the downloads that a job with this model waits for, and where the job finds it."""
    weights = place(run, model)
    tokeniser = place(run, model, "tokeniser") if model.tokeniser else None
    records = [each.record for each in (weights, tokeniser) if each and each.record]
    tag, extraction = model.tags.get(language, language), run.config.extraction
    reading = model.prefix, tag, extraction.sink, extraction.as_written
    return records, PretrainedFiles(weights, tokeniser, *reading)


def choose_references(run: Run, language: str) -> Job:
    extraction, source = run.config.extraction, run.references[language].entry.source
    stage = {"treebank": read_treebank, "stanza": parse_stanza, "command": parse_command}[source]
    stem = f"{run.folder_of(stage, language=language)}/references/{source}/{language}"
    readers = [each.first for each in run.pretrained.values() if language in each.languages]
    models = [pretrained_files(run, each, language) for each in readers]
    inputs: dict[str, str | list[str]] = {
        "trees": f"{stem}.jsonl",
        "naming": f"{stem}.json",
        "models": [path for files, _ in models for path in files],
        "subwords": [],
        "truecaser": [],
        "training": [],
        "corpus": [],
    }
    if run.config.translators:
        inputs["subwords"] = [corpus.subwords(run)]
        inputs["truecaser"] = corpus.truecasers(run, [language])
        inputs["training"] = [corpus.text(run, "train", language)]
        # A parser reads the evaluation set. A treebank's sentences may be anywhere in the corpus.
        evaluated = corpus.text(run, "eval", language)
        inputs["corpus"] = [corpus.whole_text(run, language) if source == "treebank" else evaluated]
    choice = {"sample_seed": run.config.seed} if extraction.sample else {}
    # Only here does this setting decide the sentences, and so the dumps.
    if any(part_named(str(file)) == TRAIN for file in run.references[language].own_files()):
        choice["fitting"] = run.config.fitting.sentences
    settings = {
        "choice": choice,
        "models": [where for _, where in models],
        "sentences": extraction.sentences,
        "max_length": extraction.max_length,
        "stripped": extraction.strip_punctuation,
    }
    return Job(inputs, settings, [path for each in readers for path in each.own_files()])


def chosen(run: Run, language: str) -> dict[str, str]:
    """Return the paths of the `references` that are scored, and of their `reference_set`."""
    stem = f"{run.folder_of(choose_references, language=language)}/references/{language}"
    return {"references": f"{stem}.jsonl", "reference_set": f"{stem}.json"}
