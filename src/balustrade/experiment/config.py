"""Checks a config before any job runs. Each complaint names its key."""

import difflib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError, validators

from balustrade.corpus.catalogue import DATASETS, NLTK_PREFIX
from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.syntax.treebank import treebank_files

Config = Mapping[str, Any]

# The languages of the built-in corpora. Every config inherits the demo's references for them.
BUILT_IN_LANGUAGES = ("en", "de", "fr")

# JSON Schema takes 2.0 for an integer; Python's `range` does not.
_Validator = validators.extend(
    Draft202012Validator,
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: type(value) is int
    ),
)


def check_config(config: Config, schema: StrPath) -> None:
    validator = _Validator(yaml.safe_load(Path(schema).read_bytes()))
    problems = [text for error in validator.iter_errors(config) for text in _explain(error)]
    problems = problems or [*_corpus(config), *_model(config), *_references(config)]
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
    elif isinstance(value, str) and schema.get("type") == "number":
        yield f"{key} is the text {value!r}, not a number (YAML needs a point, as in 3.0e-4)"
    elif error.validator == "pattern":
        yield f"{key} has {value!r}, but must be {schema['description']}"
    else:
        yield f"{key}: {error.message}"


def _corpus(config: Config) -> Iterator[str]:
    corpus, languages = config["corpus"], config["languages"]
    groups = corpus["files"]
    if corpus["source"] != "files":
        available = list(BUILT_IN_LANGUAGES)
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
    for language in languages:
        if language not in available:
            has = ", ".join(dict.fromkeys(available)) or "no files"
            yield f"`languages` has {language!r}, but the corpus has {has}: see `corpus.files`"


def _model(config: Config) -> Iterator[str]:
    heads, width = config["model"]["heads"], config["model"]["width"]
    if width % heads:
        yield f"`model.heads` ({heads}) must divide `model.width` ({width})"


def _references(config: Config) -> Iterator[str]:
    references, languages = config["references"], config["languages"]
    for language in references:
        if language not in (*languages, *BUILT_IN_LANGUAGES):
            yield f"`references.{language}` is for none of `languages`: {', '.join(languages)}"
    if not any(references.get(language) for language in languages):
        yield "`references` has trees for none of `languages`"
    for language in languages:
        key = f"references.{language}"
        if language not in references:
            yield f"`{key}` is missing: name its trees, or set it to null to score none"
        elif references[language]:
            yield from _treebank(references[language]["path"], f"`{key}.path`")


def _treebank(path: str, key: str) -> Iterator[str]:
    if path.startswith(NLTK_PREFIX):
        known = [NLTK_PREFIX + name for name in DATASETS if name != "comtrans"]
        if path not in known:
            yield f"{key} is {path!r}; choose from {', '.join(known)}"
        return
    try:
        treebank_files(path)
    except BalustradeError as error:
        yield f"{key}: {error}"
