"""Finds the keys of a config that do not fit each other, or the files that they name."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, permutations
from pathlib import Path
from typing import Any

from balustrade.corpus.catalogue import DATASETS, NLTK_PREFIX
from balustrade.corpus.languages import LINES_CHECKED, unspaced_problem
from balustrade.corpus.parallel import read_side
from balustrade.interventions.material import pair_files
from balustrade.pipeline.config import Config
from balustrade.pipeline.values import NAME
from balustrade.pipeline.variants import (
    Pretrained,
    ReferenceSource,
    arc_sources,
    corpus_files,
    cut_source,
    fitted_protocols,
    own_folder,
    pretrained_models,
    reference_sources,
    systems,
)
from balustrade.study.series import in_training_order
from balustrade.support.errors import BalustradeError
from balustrade.support.files import read_json
from balustrade.treebanks.reading import Treebank, read_trees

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
# The keys of config.json that no training changes, as the families spell them.
_ARCHITECTURE = re.compile(
    r"model_type|(n|num|encoder|decoder)_(hidden_|attention_|key_value_)?(layers?|heads?)"
    r"|(hidden|intermediate)_size|(hidden_)?dim|n_embd|d_model"
)


def problems_between_keys(config: Config) -> Iterator[str]:
    """Yield a sentence for each thing that is wrong. Each check below yields its own."""
    for check in _corpus, _training, _references, _systems, _pools, _encodings, _figures:
        yield from check(config)
    for check in _comparisons, _masked_systems, _minimal_pairs, _cuts, _unspaced_corpora:
        yield from check(config)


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
        missing = [path for path in source.own_files() if not Path(path).is_file()]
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


def _masked_systems(config: Config) -> Iterator[str]:
    if not config.masking.systems:
        return
    scored = (each for language in reference_sources(config) for each in systems(config, language))
    known = dict.fromkeys(s.name for s in scored if s.trained and not s.pooled)
    names = [entry.name for entry in config.masking.systems]
    for entry in config.masking.systems:
        name = entry.name
        if name not in known:
            yield f"`masking.systems` has {name!r}: choose from {', '.join(known)}"
        if names.count(name) > 1:
            yield f"`masking.systems` has {name!r} twice"
        if entry.heads and entry.parser:
            yield f"`masking.systems`: give {name} either `heads` or a `parser`"
        if entry.parser and not Path(entry.parser).expanduser().is_file():
            yield f"`masking.systems`: {entry.parser}: no such file"


def _minimal_pairs(config: Config) -> Iterator[str]:
    for language, path in config.masking.pairs.items():
        if path is None or not config.masking.systems:
            continue
        if language not in config.languages:
            yield f"`masking.pairs.{language}` is for none of `languages`"
        try:
            pair_files(path)
        except BalustradeError as error:
            yield f"`masking.pairs.{language}`: {error}"


def _cuts(config: Config) -> Iterator[str]:
    models = [each.name for each in pretrained_models(config)]
    for name in config.masking.cuts:
        if name not in models:
            yield f"`masking.cuts` has {name!r}, which is not the name of one of `pretrained`"
    yield from _arcs_to_cut(config)


def _comparisons(config: Config) -> Iterator[str]:
    if not config.comparisons:
        return
    languages: dict[str, set[str]] = {}
    for language in reference_sources(config):
        for system in systems(config, language):
            languages.setdefault(system.name, set()).add(language)
    for place, pair in enumerate(config.comparisons):
        a, b = pair
        if unknown := [name for name in pair if name not in languages]:
            yield f"`comparisons` has {unknown[0]!r}: choose from {', '.join(languages)}"
        elif not languages[a] & languages[b]:
            yield f"`comparisons`: {a} and {b} read no language in common"
        elif pair in config.comparisons[:place]:
            yield f"`comparisons` has [{a}, {b}] twice"


def _arcs_to_cut(config: Config) -> Iterator[str]:
    models = [each for each in pretrained_models(config) if each.name in config.masking.cuts]
    for language in reference_sources(config):
        if any(language in each.languages for each in models):
            try:
                if _lacks_arcs(source := cut_source(config, language)):
                    yield (
                        f"`masking.cuts` (--cuts) needs arcs, and {source.entry.path or 'Stanza'} "
                        f"gives only phrases. Use dependency trees, such as CoNLL-U, as the "
                        f"reference or under `masking.arcs.{language}`."
                    )
            except BalustradeError as error:
                yield f"`masking.cuts`: {error}"


def _lacks_arcs(source: ReferenceSource) -> bool:
    """Tell whether the trees are known to have no arcs. Of a user's parser, nothing is known."""
    if source.entry.source == "stanza":
        return source.stanza_parser != "dependency"
    if files := source.own_files():
        first = next((t for t in read_trees(*files, encoding=source.encoding) if t.words), None)
        return first is None or first.arcs is None
    return False


def _unspaced_corpora(config: Config) -> Iterator[str]:
    """Yield a problem for each language that is scored, and whose text is not cut into words."""
    scored = reference_sources(config)
    for files in corpus_files(config):
        for language in (language for language in files if language in scored):
            if not config.translators and scored[language].entry.source == "treebank":
                continue  # its text is not used
            try:
                lines = [*islice(read_side(files, language, config.corpus.encoding), LINES_CHECKED)]
            except BalustradeError:
                continue  # the job that reads the corpus reports it
            if problem := unspaced_problem(lines):
                yield f"`corpus.files`: {files[language]}, from line 1 on, {problem}"


def check_series(models: Iterable[Pretrained]) -> None:
    """Refuse a series whose steps differ in architecture, and print the order of the others."""
    series = [each for each in models if each.steps]
    for model in (each for place, each in enumerate(series) if each not in series[:place]):
        names = in_training_order([*model.steps])
        first: dict[str, tuple[str, object]] = {}
        for name in names:
            for key, value in _architecture(model.step(name)).items():
                other, expected = first.setdefault(key, (name, value))
                if value != expected:
                    raise BalustradeError(
                        f"the series {model.name} is not of one training: `{key}` is {expected} in "
                        f"{other}, but {value} in {name}. Give them as separate models."
                    )
        print(f"The steps of {model.name}, in order: {', '.join(names)}.", file=sys.stderr)


def _architecture(step: Pretrained) -> dict[str, object]:
    with suppress(Exception):  # the hub's errors share no base class, and the step's job names them
        config = _config_json(step)
        config |= config.get("text_config") or {}
        return {k: v for k, v in config.items() if _ARCHITECTURE.fullmatch(k) and v is not None}
    return {}


def _config_json(step: Pretrained) -> Any:
    if step.folder:
        return read_json(step.folder / "config.json")
    import huggingface_hub as hub  # slow to import

    cached = hub.try_to_load_from_cache(step.model, "config.json", revision=step.revision)
    return read_json(
        cached or hub.hf_hub_download(step.model, "config.json", revision=step.revision)
    )
