"""Language codes, as users and files write them."""

import re
from collections.abc import Iterable
from functools import cache

from balustrade.errors import BalustradeError

_CODE = re.compile(r"[a-z]{2,3}([_-][a-z0-9]+)*", re.IGNORECASE)


@cache
def base_language(code: str) -> str:
    """Return `en` for `en`, `EN`, `en_GB`, `en-US` and `eng`."""
    if not _CODE.fullmatch(code):
        example = _codes_by_name().get(code.lower())
        advice = f"write {example}" if example else "write one such as en, de or pt_BR"
        raise BalustradeError(f"{code!r} is no language code: {advice}")
    base = re.split("[_-]", code.lower())[0]
    if len(base) == 2:
        return base
    from langcodes import Language  # slow to import

    return Language.get(base).language or base


def language_named(name: str) -> str | None:
    """Return the base language that a title may stand for: `de` for `German` or `de-AT`."""
    name = re.sub(r"^(text|sentence)[_ .]|[_ .](text|sentence)$", "", name.strip().lower())
    return base_language(name) if _CODE.fullmatch(name) else _codes_by_name().get(name)


def language_name(code: str) -> str:
    """Return `German` for `de`. Any code that we have no name for stays as it is."""
    names = (name for name, own in _codes_by_name().items() if own == code and name != code)
    return next((name.title() for name in names), code)


def closest(language: str, names: Iterable[str]) -> list[str]:
    """Return the names that are just this language; or else those of its other varieties."""
    alike = [name for name in names if language_named(name) == base_language(language)]
    same = [name for name in alike if _spelling(name) == _spelling(language)]
    return same or alike


def needs_language(name: str, line: int) -> BalustradeError:
    return BalustradeError(
        f"{name}, line {line}: holds several languages. Give a file with one of them, or say "
        "which to read in the `language` setting (--language)."
    )


def _spelling(code: str) -> str:
    return code.strip().lower().replace("-", "_")


@cache
def _codes_by_name() -> dict[str, str]:
    """Return the languages that Moses has rules for, by their English names."""
    from sacremoses.corpus import NonbreakingPrefixes  # slow to import

    return dict(NonbreakingPrefixes().available_langs)
