"""The terms that the report uses. The page explains each below the part that first has it."""

import re
from html import escape
from pathlib import Path

# In a checkout, this is a link to the glossary in docs/.
_GLOSSARY = Path(__file__).with_name("glossary.md")


class Glossary:
    """Keeps track of the terms that a page has explained."""

    def __init__(self) -> None:
        _heading, *rows = re.findall(r"(?m)^\| (.*) \| (.*) \|$", _GLOSSARY.read_text("utf-8"))
        self._waiting: dict[str, str] = dict(rows)

    def new_in(self, text: str) -> str:
        """Return HTML that explains the terms that this text is the first to use."""
        found = [term for term in self._waiting if _is_used(term, text)]
        items = (
            f"<div><dt>{escape(term)}</dt> <dd>{escape(self._waiting.pop(term))}</dd></div>"
            for term in found
        )
        return f"<dl>{''.join(items)}</dl>" if found else ""


def _is_used(term: str, text: str) -> bool:
    """A term may have several names, with commas between."""
    names = "|".join(map(re.escape, term.split(", ")))
    return bool(re.search(rf"\b({names})s?\b", text, re.IGNORECASE))
