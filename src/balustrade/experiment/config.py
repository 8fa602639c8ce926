"""Checks a config before any job runs. Each complaint names its key."""

import difflib
import re
from collections.abc import Iterator, Mapping
from itertools import permutations
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.protocols import Validator

from balustrade.corpus.catalogue import DATASETS, NLTK_PREFIX
from balustrade.errors import BalustradeError
from balustrade.experiment.scalars import with_scalars
from balustrade.experiment.sources import ReferenceSource, reference_sources
from balustrade.experiment.systems import pretrained_models, systems

Config = Mapping[str, Any]

SCHEMA = "workflow/schemas/config.schema.yaml"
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

# JSON Schema takes 2.0 for an integer; Python's `range` does not.
_Validator = validators.extend(
    Draft202012Validator,
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: type(value) is int
    ),
)


def complete_config(config: Config, root: Path) -> dict[str, Any]:
    """The config with its defaults, once it has passed. `root` is the Snakefile's folder."""
    merged = _with_defaults(config, yaml.safe_load((root / "config/config.yaml").read_bytes()))
    validator = _Validator(yaml.safe_load((root / SCHEMA).read_bytes()))
    merged = with_scalars(merged, validator)
    _check(merged, validator)
    return merged


def _with_defaults(config: Config, defaults: Config) -> dict[str, Any]:
    """Mappings merge key by key, and all else is replaced whole, as among Snakemake's files."""
    merged = dict(defaults)
    for key, value in config.items():
        both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _with_defaults(value, merged[key]) if both else value
    return merged


def _check(config: Config, validator: Validator) -> None:
    problems = [text for error in validator.iter_errors(config) for text in _explain(error)]
    problems = problems or [
        *_corpus(config),
        *_model(config),
        *_pairs(config),
        *_references(config),
        *_systems(config),
    ]
    if problems:
        listed = "".join(f"\n  {problem}" for problem in dict.fromkeys(problems))
        raise BalustradeError(f"the config is wrong:{listed}\nconfig/README.md lists every key.")


def _explain(error: ValidationError) -> Iterator[str]:
    path = [str(part) for part in error.absolute_path]
    key = f"`{'.'.join(path)}`"
    schema, value = error.schema, error.instance
    assert isinstance(schema, Mapping)
    if error.validator == "additionalProperties" and isinstance(value, Mapping):
        known = list(schema["properties"])
        for name in (str(name) for name in value if name not in known):
            close = difflib.get_close_matches(name, known, n=1)
            advice = f"did you mean `{close[0]}`?" if close else f"choose from {', '.join(known)}"
            yield f"`{'.'.join([*path, name])}` is not a key: {advice}"
    elif isinstance(value, bool) and schema.get("type") == "string":
        yield f"{key} has {value}, since YAML reads a bare no, yes, on or off so: put it in quotes"
    elif error.validator == "pattern":
        yield f"{key} has {value!r}, but must be {schema['description']}"
    else:
        yield f"{key}: {error.message}"


def _corpus(config: Config) -> Iterator[str]:
    corpus, languages = config["corpus"], config["languages"]
    groups, archive = corpus["files"], corpus["archive"]
    if archive and corpus["source"] != "europarl":
        yield "`corpus.archive` is given, so set `corpus.source: europarl`"
    elif archive and not Path(archive).expanduser().exists():
        yield f"`corpus.archive`: {archive}: no such file or folder"
    if corpus["source"] != "files":
        available = list(languages if archive else CORPUS_LANGUAGES[corpus["source"]])
        if groups:
            yield "`corpus.files` is given, so set `corpus.source: files`"
    else:
        available = [language for group in groups for language in group]
        pivot = corpus["pivot"]
        if len(groups) > 1 and not all(pivot in group for group in groups):
            yield f"`corpus.pivot` is {pivot!r}, which every entry of `corpus.files` must have"
        for language in sorted({each for each in available if available.count(each) > 1} - {pivot}):
            yield f"`corpus.files` has {language!r} twice; only `corpus.pivot` may repeat"
        for path in (path for group in groups for path in group.values()):
            if not Path(path).expanduser().is_file():
                yield f"`corpus.files`: {path}: no such file"
    parsed = any(each.source != "treebank" for each in reference_sources(config).values())
    for language in languages if config["translators"] or parsed else ():
        if language not in available:
            has = ", ".join(dict.fromkeys(available)) or "no files"
            yield f"`languages` has {language!r}, but the corpus has {has}: see `corpus.files`"


def _model(config: Config) -> Iterator[str]:
    heads, width = config["model"]["heads"], config["model"]["width"]
    if width % heads:
        yield f"`model.heads` ({heads}) must divide `model.width` ({width})"


def _pairs(config: Config) -> Iterator[str]:
    pairs = ["-".join(pair) for pair in permutations(config["languages"], 2)]
    for pair in config["training"]["pairs"]:
        if pair not in pairs:
            yield f"`training.pairs.{pair}` is not a pair: choose from {', '.join(pairs)}"


def _systems(config: Config) -> Iterator[str]:
    languages, models = config["languages"], pretrained_models(config)
    if config["translators"] and len(languages) < 2:
        yield "`languages` needs two or more for translators; add one, or set `translators: false`"
    if not (config["translators"] or models):
        yield "`translators` is false, so `pretrained` must name a model"
    if config["seed"] in config["extra_seeds"]:
        yield f"`extra_seeds` has {config['seed']}, which is `seed` already"
    for each in models:
        if not re.fullmatch(r"\w[\w .+-]*", each.name):
            yield f"`pretrained`: give {each.model} a `name` of letters, digits and . + - _"
        if each.model.startswith((".", "/", "~")) and not each.folder:
            yield f"`pretrained`: {each.model}: no such folder"
        for language in sorted({*each.languages} - {*languages}):
            yield f"`pretrained`: {each.name} has {language!r}, which is not among `languages`"
    for name, members in config["pools"].items():
        for member in sorted({*(members or ())} - {each.name for each in models}):
            yield f"`pools.{name}` has {member!r}, which is not the name of one of `pretrained`"
        if members and (
            config["extraction"]["hardened"] or not {*config["analysis"]["protocols"]} - {"paper"}
        ):
            yield f"`pools.{name}` needs full dumps, and `words` or `standard` among the protocols"
    names = [each.name for each in models] + [*config["pools"]]
    for language in languages:
        own = [system.name for system in systems(config, language)]
        for name in sorted({n for group in (names, own) for n in group if group.count(n) > 1}):
            yield f"two systems are called {name!r}: give one of `pretrained` another `name`"
    if config["extraction"]["hardened"] and config["extraction"]["layer_means"]:
        yield "`extraction.layer_means` needs full matrices: set `extraction.hardened: false`"


def _references(config: Config) -> Iterator[str]:
    references, languages = config["references"], config["languages"]
    for language in references:
        if language not in (*languages, *DEMO_LANGUAGES):
            yield f"`references.{language}` is for none of `languages`: {', '.join(languages)}"
    for language in languages:
        if language not in references:
            yield f"`references.{language}` is missing: name its trees, or set it to null for none"
    sources = reference_sources(config)
    if not sources:
        yield "`references` has trees for none of `languages`"
    for language, source in sources.items():
        yield from _reference(source, references[language], f"references.{language}")


def _reference(source: ReferenceSource, entry: Config, key: str) -> Iterator[str]:
    for name, owner in SOURCE_OF_KEY.items():
        value = entry.get(name)
        # Every config inherits the demo's paths, whichever source it names.
        if value and owner != source.source and not value.startswith(NLTK_PREFIX):
            yield f"`{key}.{name}` is given, so set `{key}.source: {owner}`, or set it to null"
    if (required := REQUIRED_KEY.get(source.source)) and not entry.get(required):
        yield f"`{key}.{required}` is missing"
    treebanks = [name for name in DATASETS if name != "comtrans"]
    if source.dataset not in (None, *treebanks):
        known = ", ".join(NLTK_PREFIX + name for name in treebanks)
        yield f"`{key}.path` is {source.path!r}; choose from {known}"
    try:
        missing = [path for path in source.own_files() if not path.is_file()]
    except BalustradeError as error:
        yield f"`{key}.path`: {error}"
    else:
        yield from (f"`{key}.models`: {path}: no such file" for path in missing)
