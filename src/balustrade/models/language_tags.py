"""The tag for the sentence's language, which NLLB, M2M100 and mBART put beside each sentence."""

import copy
import re
from typing import Any

from balustrade.errors import BalustradeError

# As in `de`, `de_DE` and `deu_Latn`.
_TAG = re.compile(r"[a-z]{2,3}(_[A-Z][A-Za-z]{1,3})?")
_ENGLISH = ("en", "en_XX", "eng_Latn")


def with_language(name: str, tokeniser: Any, language: str | None) -> Any:
    """Return a tokeniser that writes the language's tag. One that has no tags stays as it is."""
    if not hasattr(tokeniser, "set_src_lang_special_tokens"):
        return tokeniser
    if language is None:
        if tokeniser.src_lang not in _ENGLISH:  # English is only the default
            return tokeniser
        raise BalustradeError(
            f"{name}: reads a tag for the sentence's language. Give it, as in `--language de`."
        )
    known = getattr(tokeniser, "lang_code_to_id", None) or tokeniser.get_added_vocab()
    tags = [tag for tag in known if _TAG.fullmatch(tag)]
    found = [language] if language in tags else _tags_of(language, tags)
    if len(found) != 1:
        raise BalustradeError(
            f"{name}: has {len(found) or 'no'} tags for the language {language!r}. Give one of its "
            f"own as `--language`, or under `tags` in the config: {', '.join(found or tags)}"
        )
    tagged = copy.deepcopy(tokeniser)
    tagged.src_lang = found[0]
    return tagged


def _tags_of(language: str, tags: list[str]) -> list[str]:
    from langcodes import standardize_tag  # slow to import

    def code(tag: str) -> str:
        """Return `de` for `deu_Latn` and `de_DE`, and `ar` for `arb_Arab`."""
        return standardize_tag(tag.partition("_")[0], macro=True)

    return [tag for tag in tags if _TAG.fullmatch(language) and code(tag) == code(language)]
