"""Finds the keys of a config that do not fit each other, or that name files which are not there."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations
from pathlib import Path

from balustrade.config.corpus_checks import unspaced_corpora
from balustrade.config.keys import Config
from balustrade.config.sources import ReferenceSource, arc_sources, reference_sources
from balustrade.config.system_checks import comparison_problems, masking_problems
from balustrade.config.systems import fitted_protocols, own_folder, pretrained_models, systems
from balustrade.config.values import NAME
from balustrade.corpus.catalogue import DATASETS, NLTK_PREFIX
from balustrade.support.errors import BalustradeError
from balustrade.treebanks.reading import Treebank

# Every config inherits references for these, whichever languages it has.
DEMO_LANGUAGES = ("en", "de", "fr")
CORPUS_LANGUAGES = {"comtrans": DEMO_LANGUAGES, "europarl": (*DEMO_LANGUAGES, "cs", "es")}

SOURCE_OF_KEY = {
    "path": "treebank",
    "encoding": "treebank",
    "parser": "stanza",
    "models": "stanza",
    "command": "command",
}
REQUIRED_KEY = {"treebank": "path", "command": "command"}


def problems_between_keys(config: Config) -> Iterator[str]:
    for check in _corpus, _training, _references, _systems, _pools, _encodings, _figures:
        yield from check(config)
    yield from comparison_problems(config)
    yield from masking_problems(config)
    yield from unspaced_corpora(config)


def _corpus(config: Config) -> Iterator[str]:
    corpus = config.corpus
    if corpus.archive and corpus.source != "europarl":
        yield "`corpus.archive` is given, so set `corpus.source: europarl`"
    elif corpus.archive and not Path(corpus.archive).expanduser().exists():
        yield f"`corpus.archive`: {corpus.archive}: no such file or folder"
    if corpus.source != "files":
        available = list(config.languages if corpus.archive else CORPUS_LANGUAGES[corpus.source])
        if corpus.files:
            yield "`corpus.files` is given, so set `corpus.source: files`"
    else:
        available = [language for group in corpus.files for language in group]
        if len(corpus.files) > 1 and not all(corpus.pivot in group for group in corpus.files):
            yield f"`corpus.pivot` is {corpus.pivot!r}, which each of `corpus.files` must have"
        for language in sorted(_repeated(available) - {corpus.pivot}):
            yield f"`corpus.files` has {language!r} twice; only `corpus.pivot` may repeat"
        for path in (path for group in corpus.files for path in group.values()):
            if not Path(path).expanduser().is_file():
                yield f"`corpus.files`: {path}: no such file"
    parsed = any(each.entry.source != "treebank" for each in reference_sources(config).values())
    if config.translators or parsed:
        has = ", ".join(dict.fromkeys(available)) or "no files"
        for language in config.languages:
            if language not in available:
                yield f"`languages` has {language!r}, but the corpus has {has}: see `corpus.files`"


def _training(config: Config) -> Iterator[str]:
    heads, width = config.model.heads, config.model.width
    if width % heads:
        yield f"`model.heads` ({heads}) must divide `model.width` ({width})"
    pairs = ["-".join(pair) for pair in permutations(config.languages, 2)]
    for pair in config.training.pairs:
        if pair not in pairs:
            yield f"`training.pairs.{pair}` is not a pair: choose from {', '.join(pairs)}"
    if config.translators and len(config.languages) < 2:
        yield "`languages` needs two or more for translators; add one, or set `translators: false`"
    if config.seed in config.extra_seeds:
        yield f"`extra_seeds` has {config.seed}, which is `seed` already"


def _systems(config: Config) -> Iterator[str]:
    models = pretrained_models(config)
    if not (config.translators or models):
        yield "`translators` is false, so `pretrained` must name a model"
    steps = [step for each in models for step in each.at_each_step()]
    if steps and not fitted_protocols(config):
        yield "`pretrained`: `steps` need `fitting.protocols`, and `extraction.hardened: false`"
    for each in *models, *steps:
        if not re.fullmatch(NAME, each.name):
            yield f"`pretrained`: give {each.model} a `name` of letters, digits and . + - _"
        for name in filter(None, [each.model, each.tokeniser]):
            if name.startswith((".", "/", "~")) and not own_folder(name):
                yield f"`pretrained`: {name}: no such folder"
        if each.revision and each.folder:
            yield f"`pretrained`: {each.model} is a folder, which has no `revision`"
        for language in sorted({*each.languages, *each.tags} - {*config.languages}):
            yield f"`pretrained`: {each.name} has {language!r}, which is not among `languages`"
    taken_twice = _repeated([each.name for each in (*models, *steps)] + [*config.pools])
    for language in config.languages:
        taken_twice |= _repeated([system.name for system in systems(config, language)])
    for name in sorted(taken_twice):
        yield f"two systems are called {name!r}: give one of `pretrained` another `name`"
    if config.extraction.hardened and config.extraction.layer_means:
        yield "`extraction.layer_means` needs full matrices: turn it or `extraction.hardened` off"


def _pools(config: Config) -> Iterator[str]:
    models = {each.name: each for each in pretrained_models(config)}
    over_words = any(not protocol.subwords for protocol in config.analysis.protocols)
    for name, members in config.pools.items():
        for member in sorted({*(members or ())} - {*models}):
            yield f"`pools.{name}` has {member!r}, which is not the name of one of `pretrained`"
        if len({models[each].sentences for each in members or () if each in models}) > 1:
            yield f"`pools.{name}`: its models must have the same `sentences`"
        if members and (config.extraction.hardened or not over_words):
            yield f"`pools.{name}` needs full dumps, and `words` or `standard` among the protocols"


def _references(config: Config) -> Iterator[str]:
    languages = config.languages
    for language in config.references:
        if language not in (*languages, *DEMO_LANGUAGES):
            yield f"`references.{language}` is for none of `languages`: {', '.join(languages)}"
    for language in languages:
        if language not in config.references:
            yield f"`references.{language}` is missing: name its trees, or set it to null for none"
    sources = reference_sources(config)
    if not sources:
        yield "`references` has trees for none of `languages`"
    for source in sources.values():
        yield from _reference(source)
    for language, source in arc_sources(config).items():
        if language not in languages:
            yield f"`masking.arcs.{language}` is for none of `languages`: {', '.join(languages)}"
        yield from _files(source, f"masking.arcs.{language}")


def _reference(source: ReferenceSource) -> Iterator[str]:
    entry, key = source.entry, f"references.{source.language}"
    for name, owner in SOURCE_OF_KEY.items():
        value = getattr(entry, name)
        # Every config inherits the demo's paths, whichever source it names.
        if value and owner != entry.source and not value.startswith(NLTK_PREFIX):
            yield f"`{key}.{name}` is given, so set `{key}.source: {owner}`, or set it to null"
    if (required := REQUIRED_KEY.get(entry.source)) and not getattr(entry, required):
        yield f"`{key}.{required}` is missing"
    yield from _files(source, f"{key}.{'models' if entry.source == 'stanza' else 'path'}")


def _files(source: ReferenceSource, key: str) -> Iterator[str]:
    treebanks = [name for name in DATASETS if name != "comtrans"]
    if source.dataset not in (None, *treebanks):
        known = ", ".join(NLTK_PREFIX + name for name in treebanks)
        yield f"`{key}` is {source.entry.path!r}; choose from {known}"
    try:
        missing = [path for path in source.own_files() if not path.is_file()]
    except BalustradeError as error:
        yield f"`{key}`: {error}"
    else:
        yield from (f"`{key}`: {path}: no such file" for path in missing)


def _encodings(config: Config) -> Iterator[str]:
    sources = reference_sources(config).values()
    named = {f"references.{each.language}.encoding": each.encoding for each in sources}
    for key, encoding in {"corpus.encoding": config.corpus.encoding, **named}.items():
        try:
            "".encode(encoding)
        except (LookupError, ValueError):
            yield f"`{key}` has {encoding!r}, which is no encoding: try utf-8 or latin-1"


def _figures(config: Config) -> Iterator[str]:
    if config.figures.protocol.arcs:
        yield f"`figures.protocol` is {config.figures.protocol.name!r}, but must score phrases"
    last = max(config.figures.sentences, default=1)
    if last == 1 or config.extraction.hardened:  # a hardened run draws no sentences
        return
    limits = {"`extraction.sentences`": config.extraction.sentences}
    for source in reference_sources(config).values():
        if source.entry.source != "treebank":
            limits["`corpus.evaluation`"] = config.corpus.evaluation
        elif source.entry.path and not source.dataset:
            with suppress(BalustradeError):  # the job that reads a bad treebank reports it
                trees = islice(Treebank(source.entry.path, encoding=source.encoding), last)
                limits[f"the number of trees in {source.entry.path}"] = sum(1 for _ in trees)
    for name, limit in limits.items():
        if last > limit:
            yield f"`figures.sentences` has {last}, but {name} is {limit}"


def _repeated(names: list[str]) -> set[str]:
    return {name for name in names if names.count(name) > 1}
