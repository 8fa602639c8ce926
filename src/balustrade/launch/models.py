"""Turns the models that `report` is given into entries of `pretrained`."""

import os
import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

from balustrade.study.series import in_training_order
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath

Entry = dict[str, Any]


def model_entries(
    model: StrPath | Sequence[StrPath], revision: str | Sequence[str] | None, series: bool
) -> list[Entry]:
    """Return an entry for each model and revision; or for a series, one with them as its steps."""
    given = [model] if isinstance(model, str) or not isinstance(model, Sequence) else model
    if not given or not all(isinstance(each, str | os.PathLike) for each in given):
        raise BalustradeError(
            "give `report` names or folders: its jobs run in other processes, which cannot reach "
            "a loaded model. Save that and its tokeniser to one folder with `save_pretrained`."
        )
    models = [*map(anywhere, given)]
    revisions = [revision] if isinstance(revision, str) else revision or []
    if len(models) > 1 and len(revisions) > 1:
        raise BalustradeError("several revisions must be of one model")
    entries: list[Entry] = [
        {"model": each, "revision": at or None} for each, at in product(models, revisions or [""])
    ]
    if series:
        return [_series(entries)]
    titles = _titles(models)
    if len(revisions) > 1:
        titles = [f"{titles[0]}-{each}" for each in revisions]
    return [entry | {"name": name} for entry, name in zip(entries, _names(titles), strict=True)]


def anywhere(model: StrPath) -> str:
    """Return a folder's whole path, since the workflow runs in another. A hub's name stays."""
    path = Path(model).expanduser()
    if path.exists():
        return str(path.absolute())
    return model if isinstance(model, str) else Path(model).as_posix()


def _series(steps: list[Entry]) -> Entry:
    """Name it after what its steps share, so that one more step renames nothing."""
    models = [step["model"] for step in steps]
    if len({(step["model"], step["revision"]) for step in steps}) < max(2, len(steps)):
        raise BalustradeError("a series needs two or more steps, each once: folders, or revisions")
    one_model = len(set(models)) == 1
    titles = [step["revision"] for step in steps] if one_model else _titles(models)
    if not one_model:  # a Trainer saves the end of its training in the folder of its checkpoints
        parents = {Path(model).parent for model in models}
        titles = ["final" if Path(m) in parents else t for m, t in zip(models, titles, strict=True)]
    named = dict(zip(_names(titles), steps, strict=True))
    ordered = {key: named[key] for key in in_training_order([*named])}
    first, *_, last = ordered.values()
    folder = first["model"] if one_model else Path(first["model"]).parent
    if len({*map(_last_part, models)}) < len({*models}):  # as in step-500/hf
        folder = os.path.commonpath([Path(model).resolve() for model in models])
    return last | {"name": _names([_last_part(folder) or "series"])[0], "steps": ordered}


def _titles(models: Sequence[str]) -> list[str]:
    """Return the shortest end of each path that no other has, such as `a/checkpoint-500`."""
    paths = [(path.resolve() if path.exists() else path).parts for path in map(Path, models)]

    def title(own: tuple[str, ...]) -> str:
        others = {*paths} - {own}
        ends = (own[-length:] for length in range(1, len(own) + 1))
        unique = (end for end in ends if all(other[-len(end) :] != end for other in others))
        return "/".join(next(unique, own))

    return [*map(title, paths)]


def _last_part(model: StrPath) -> str:
    return Path(model).resolve().name


def _names(titles: Sequence[str]) -> list[str]:
    """Return names that can be a file's. One that is taken gets a number."""
    names: list[str] = []
    for number, title in enumerate(titles, 1):
        name = re.sub(r"^\W|[^\w .+-]", "_", title)
        names.append(f"{name}-{number}" if name in names else name)
    return names
