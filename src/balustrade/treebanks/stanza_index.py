"""Looks up a language in `resources.json`, Stanza's index of its models, without loading Stanza."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balustrade.support.errors import BalustradeError, first_line
from balustrade.support.files import read_json

INDEX = "resources.json"

Index = Mapping[str, Any]

_PROCESSORS = {
    "constituency": ["tokenize", "pos", "constituency"],
    "dependency": ["tokenize", "pos", "lemma", "depparse"],
}


def read_index(folder: Path) -> Index:
    try:
        return dict(read_json(folder / INDEX))
    except (OSError, ValueError, TypeError) as error:
        raise BalustradeError(
            f"{folder / INDEX}: is no index of Stanza's models ({first_line(error)})"
        ) from None


def stanza_code(index: Index, language: str) -> str:
    """Return Stanza's name for a language: `pt` for `pt_BR`, `nb` for `no`, `de` for `deu`."""
    from langcodes import standardize_tag  # slow to import

    plain = language.partition("_")[0]
    names = language.replace("_", "-").lower(), plain, standardize_tag(plain)
    code = next((name for name in names if isinstance(index.get(name), dict)), plain)
    return str(index[code].get("alias", code)) if isinstance(index.get(code), dict) else code


def packages(index: Index, language: str, parser: str) -> dict[str, str]:
    """Return the model for each of a parser's processors, or refuse a language that has none."""
    if found := _packages(index.get(stanza_code(index, language)), parser):
        return found
    others = [code for code, entry in index.items() if _packages(entry, parser)]
    raise BalustradeError(
        f"Stanza has no {parser} parser for {language}. Change `references.{language}.parser` or "
        f"`references.{language}.source`. It has one for: {', '.join(sorted(others)) or 'none'}"
    )


def _packages(entry: object, parser: str) -> dict[str, str]:
    default = entry.get("packages", {}).get("default", {}) if isinstance(entry, dict) else {}
    offered = {"lemma": "identity", **default.get("optional", {}), **default}
    if not all(processor in offered for processor in _PROCESSORS[parser]):
        return {}
    return {processor: offered[processor] for processor in _PROCESSORS[parser]}


def model_files(index: Index, language: str, parser: str) -> dict[str, str]:
    """Return the MD5 of each file that a parser loads, by its path in the language's folder."""
    chosen = packages(index, language, parser).items()
    entry = index[stanza_code(index, language)]
    # The words come tokenised, and the lemmatiser `identity` has no file.
    models = [(kind, name) for kind, name in chosen if kind != "tokenize" and name != "identity"]
    needs = [each for kind, name in models for each in entry[kind][name].get("dependencies", [])]
    models += [(each["model"], each["package"]) for each in needs]
    return {f"{kind}/{name}.pt": entry[kind][name]["md5"] for kind, name in models}
