"""Masks heads inside a model, and measures what it loses."""

from dataclasses import replace
from typing import Any

from tqdm import tqdm

from balustrade.api.arguments import as_path
from balustrade.attention.heads import HeadNames
from balustrade.attention.settings import ModelSettings
from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.fitting.stored import read_parser
from balustrade.limits import MAX_LENGTH
from balustrade.masking.effects import Ablation, Mask
from balustrade.masking.material import (
    Material,
    read_bitext,
    read_pairs,
    read_selection,
    read_text,
)
from balustrade.masking.tasks import open_task
from balustrade.masking.trials import Design, Trials

# So many of a parser's heads are masked, unless `top` is given.
STRONGEST_HEADS = 8


def ablate(
    model: StrPath | tuple[Any, Any],
    *,
    heads: HeadNames | None = None,
    selection: StrPath | None = None,
    parser: StrPath | None = None,
    top: int | None = None,
    text: StrPath | None = None,
    target: StrPath | None = None,
    pairs: StrPath | None = None,
    mask: Mask = "zero",
    random_sets: int = 20,
    seed: int = 1,
    limit: int | None = None,
    tokenised: bool = False,
    prefix: str = "",
    tokeniser: StrPath | None = None,
    revision: str | None = None,
    precision: str = "float32",
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    device: str = "auto",
    threads: int | None = None,
) -> Ablation:
    """Return what the model loses with some heads masked, and with control sets masked.

    The heads are `heads`, the first `top` of a `selection`, or the `top` strongest of a `parser`.
    A language model is tried on a `text` or on minimal `pairs`, and a translator on a `text` and
    its `target`.
    """
    design = Design(head_names(heads, selection, parser, top), mask, random_sets, seed)
    material = _material(text, target, pairs, limit, encoding)
    material = replace(material, tokenised=tokenised, prefix=prefix, max_length=max_length)
    settings = ModelSettings(
        model=str(as_path(model) or ""),
        revision=revision,
        tokeniser=None if tokeniser is None else str(tokeniser),
        precision=precision,
    )
    with open_task(model, settings, material, device, threads) as task:
        trials = Trials(task, design)
        shown = tqdm(trials.run(), "masking", len(trials), unit=" sets", leave=False, disable=None)
        return Ablation.of(list(shown))


def head_names(
    heads: HeadNames | None, selection: StrPath | None, parser: StrPath | None, top: int | None
) -> list[str]:
    """Return the names of the heads to mask, from the one source that is given."""
    if sum(given is not None for given in (heads, selection, parser)) != 1:
        raise BalustradeError("give the heads in one way: by name, as a selection, or as a parser")
    if top is not None and (top < 1 or heads is not None):
        raise BalustradeError("`top` is a count of 1 or more, for a selection or a parser")
    if selection is not None:
        return read_selection(selection)[:top]
    if parser is not None:
        return [str(head) for head in read_parser(parser).strongest_heads(top or STRONGEST_HEADS)]
    names = heads.split(",") if isinstance(heads, str) else map(str, heads or ())
    return [name.strip() for name in names if name.strip()]


def _material(
    text: StrPath | None,
    target: StrPath | None,
    pairs: StrPath | None,
    limit: int | None,
    encoding: str,
) -> Material:
    if limit is not None and limit < 1:
        raise BalustradeError(f"`limit` is {limit}; give 1 or more")
    if pairs is not None and text is None and target is None:
        return read_pairs(pairs, limit, encoding)
    if pairs is not None or text is None:
        raise BalustradeError("give either minimal `pairs`, or a `text` with or without a `target`")
    if target is None:
        return read_text(text, limit, encoding)
    return read_bitext(text, target, limit, encoding)
