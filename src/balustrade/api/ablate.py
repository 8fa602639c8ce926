"""Cuts attention along arcs, or masks heads, inside a model, and measures what it loses."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, overload

from tqdm import tqdm

from balustrade.api.arguments import Trees, as_path, open_references
from balustrade.attention.heads import HeadNames
from balustrade.attention.settings import Identity, ModelSettings
from balustrade.interventions.cuts import Cuts
from balustrade.interventions.effects import Ablation, Mask, read_selection
from balustrade.interventions.material import (
    BAD,
    GOOD,
    read_pairs,
    sentences_in,
    text_material,
    tree_material,
)
from balustrade.interventions.trials import CuttingTrials, MaskingDesign, MaskingTrials, open_task
from balustrade.models.loading import GivenModel
from balustrade.probes.parser import AttentionParser
from balustrade.probes.stored import read_parser
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, refuse_to_overwrite
from balustrade.support.limits import MAX_LENGTH

# So many of a parser's heads are masked, unless `top` is given.
STRONGEST_HEADS = 8


@overload
def ablate(model: GivenModel, *, arcs: None = None, **options: Any) -> Ablation: ...
@overload
def ablate(model: GivenModel, *, arcs: Trees, **options: Any) -> Cuts: ...
def ablate(  # type: ignore[misc]  # the overloads leave the keywords to this signature
    model: GivenModel,
    *,
    arcs: Trees | None = None,
    heads: HeadNames | None = None,
    selection: StrPath | None = None,
    parser: StrPath | None = None,
    top: int | None = None,
    text: StrPath | None = None,
    target: StrPath | None = None,
    pairs: StrPath | None = None,
    good: str = GOOD,
    bad: str = BAD,
    output: StrPath | None = None,
    mask: Mask = "zero",
    random_sets: int = 20,
    seed: int = 1,
    limit: int | None = None,
    language: str | None = None,
    target_language: str | None = None,
    tokenised: bool = False,
    prefix: str = "",
    tokeniser: StrPath | None = None,
    revision: str | None = None,
    precision: str = "float32",
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    device: str = "auto",
    threads: int | None = None,
) -> Ablation | Cuts:
    """Measure how much worse a model does when parts of its attention are blocked.

    With `arcs`, which are dependency trees, cut the attention along those arcs in their own
    sentences, and return `Cuts`.

    Otherwise mask some heads, and return an `Ablation`. The heads are `heads`, the first `top` of a
    `selection`, or the `top` heads that a `parser` weighs most. The model is tested on a `text`, or
    on minimal `pairs`.

    A translator also needs the translations, as `target`. `output` is a file for a picture.
    """
    if limit is not None and limit < 1:
        raise BalustradeError(f"`limit` is {limit}; give 1 or more")
    if output is not None:
        from balustrade.reporting import masking  # loads matplotlib

        masking.picture_format(output)
        inputs = as_path(model), as_path(arcs), selection, parser, text, target, pairs, tokeniser
        refuse_to_overwrite(output, *inputs)
    design = None
    # With a target, all is read, to see that the two are equally long.
    read = limit if target is None else None
    if arcs is not None:
        if mask != "zero" or any(
            x is not None for x in (heads, selection, parser, top, text, pairs)
        ):
            raise BalustradeError(
                "`arcs` cuts all heads in the trees' own sentences, so it takes no heads, no "
                "`mask`, no `text` and no `pairs`"
            )
        references = open_references(arcs, encoding)
        material = tree_material(references.trees, references.title, read)
    else:
        design = MaskingDesign(head_names(heads, selection, parser, top), mask, random_sets, seed)
        if pairs is not None and text is None and target is None:
            material = read_pairs(pairs, limit, encoding, good, bad)
        elif pairs is None and text is not None:
            material = text_material(sentences_in(text, language, encoding), text, read)
        else:
            raise BalustradeError(
                "give either minimal `pairs`, or a `text` with or without a `target`"
            )
    if target is not None:
        material = material.with_target(sentences_in(target, target_language, encoding), target)
    material = replace(material.first(limit), tokenised=tokenised, max_length=max_length)
    settings = ModelSettings(
        model=str(as_path(model) or ""),
        revision=revision,
        tokeniser=None if tokeniser is None else str(tokeniser),
        prefix=prefix,
        precision=precision,
    )
    with open_task(model, settings, material, device, threads, model_check(parser)) as task:
        result = _masked(MaskingTrials(task, design)) if design else _cut(CuttingTrials(task, seed))
    if output is not None:
        masking.write_picture(output, result)
    return result


def _masked(trials: MaskingTrials) -> Ablation:
    shown = tqdm(trials.run(), "masking", len(trials), unit=" sets", leave=False, disable=None)
    return Ablation.of(list(shown))


def _cut(test: CuttingTrials) -> Cuts:
    shown = tqdm(test.run(), "cutting", len(test), unit=" sentences", leave=False, disable=None)
    return Cuts.of(list(shown))


def model_check(parser: StrPath | None) -> Callable[[Identity], None] | None:
    """Return what refuses a model that the parser was not fitted on."""
    return None if parser is None else read_parser(parser).check_weights


def head_names(
    heads: HeadNames | None, selection: StrPath | None, parser: StrPath | None, top: int | None
) -> list[str]:
    """Return the names of the heads to mask, from the one source that is given."""
    if sum(given is not None for given in (heads, selection, parser)) != 1:
        raise BalustradeError(
            "give the heads in one way: by name, as a selection, or as a parser; or give `arcs`"
        )
    if top is not None and (top < 1 or heads is not None):
        raise BalustradeError("`top` is a count of 1 or more, for a selection or a parser")
    if selection is not None:
        return read_selection(selection)[:top]
    if parser is not None:
        if not isinstance(fitted := read_parser(parser), AttentionParser):
            raise BalustradeError(
                f"{parser}: is a probe on {fitted.on}, so it has no heads to mask"
            )
        return [str(head) for head in fitted.strongest_heads(top or STRONGEST_HEADS)]
    names = heads.split(",") if isinstance(heads, str) else map(str, heads or ())
    return [name.strip() for name in names if name.strip()]
