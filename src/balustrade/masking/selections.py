"""Reads the heads that a search chose."""

from pydantic import BaseModel, TypeAdapter, ValidationError

from balustrade.attention.heads import Head
from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.text import read_lines


class _Selection(BaseModel):
    """What `select --json` prints."""

    heads: list[str | Head]


class _SelectionRow(BaseModel):
    """What the workflow writes."""

    chosen: _Selection


def read_selection(path: StrPath) -> list[str]:
    """Return the names of the heads that `select`, or the workflow's search, chose."""
    either: TypeAdapter[_Selection | _SelectionRow] = TypeAdapter(_Selection | _SelectionRow)
    try:
        found = either.validate_json("\n".join(read_lines(path)))
    except ValidationError:
        raise BalustradeError(
            f"{path}: is no selection; give what `balustrade select --json` printed, or one of "
            "the workflow's files under selection/"
        ) from None
    selection = found.chosen if isinstance(found, _SelectionRow) else found
    return [str(head) for head in selection.heads]
