"""Language codes as users write them, and the scripts that put no spaces between words."""

import re
from collections.abc import Iterable
from functools import cache

from balustrade.support.errors import BalustradeError

# So many lines at the start of a text are checked for spaces between their words.
LINES_CHECKED = 100
_CODE = re.compile(r"[a-z]{2,3}([_-][a-z0-9]+)*", re.IGNORECASE)
_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_THAI_LAO_KHMER = "\u0e00-\u0eff\u1780-\u17ff"
_TAI_THAM_BALINESE_JAVANESE = "\u1a20-\u1aaf\u1b00-\u1b7f\ua980-\ua9df"
_BURMESE = "\u1000-\u109f"
_TIBETAN_SYLLABLE_ENDS = "\u0f0b-\u0f0d"
# Each script, with the most characters that one of its words usually has.
_SCRIPTS = [
    (re.compile(f"[{_HAN_AND_KANA}]"), 4),
    (re.compile(f"[{_THAI_LAO_KHMER}{_TAI_THAM_BALINESE_JAVANESE}]"), 8),
    (re.compile(f"[{_BURMESE}]"), 5),
    (re.compile(f"[{_TIBETAN_SYLLABLE_ENDS}]"), 2),
]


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


def matching_languages(language: str, names: Iterable[str]) -> list[str]:
    """Return the names that denote exactly this language, or else those of its other varieties."""
    alike = [name for name in names if language_named(name) == base_language(language)]
    same = [name for name in alike if _spelling(name) == _spelling(language)]
    return same or alike


def missing_language_error(name: str, line: int) -> BalustradeError:
    """Return the error for a multilingual file that is read without a language."""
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


def unspaced_problem(lines: Iterable[str]) -> str | None:
    """Return an error message if most of the text is in runs far longer than a word."""
    letters = joined = 0
    example = ""
    for line in lines:
        chunks = line.split()
        for chunk in chunks:
            size = sum(len(script.findall(chunk)) / word for script, word in _SCRIPTS)
            is_sentence = len(chunks) == 1 and (size > 1 or bool(size and chunk[-1] in "。！？"))
            count = sum(map(str.isalpha, chunk))
            letters += count
            if size > 2 or is_sentence:
                joined += count
                example = example or chunk[:20]
    if 2 * joined <= letters:
        return None
    return (
        f"has no spaces between its words, so {example!r} would be one word. Segment it into words "
        "first, with a tool such as jieba (Chinese), fugashi (Japanese), PyThaiNLP (Thai) or "
        "botok (Tibetan), and put a space between them."
    )
