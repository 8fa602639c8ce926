"""Checks each series before any job runs, and says in which order it takes the steps."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from balustrade.config.systems import Pretrained
from balustrade.study.series import in_training_order
from balustrade.support.errors import BalustradeError
from balustrade.support.files import read_json

# The keys of config.json that no training changes, as the families spell them.
_ARCHITECTURE = re.compile(
    r"model_type|(n|num|encoder|decoder)_(hidden_|attention_|key_value_)?(layers?|heads?)"
    r"|(hidden|intermediate)_size|(hidden_)?dim|n_embd|d_model"
)


def check_series(models: Iterable[Pretrained]) -> None:
    for model in (each for each in models if each.steps):
        names = in_training_order([*model.steps])
        first: dict[str, tuple[str, object]] = {}
        for name in names:
            for key, value in _architecture(model.step(name)).items():
                other, expected = first.setdefault(key, (name, value))
                if value != expected:
                    raise BalustradeError(
                        f"the series {model.name} is not of one training: `{key}` is {expected} in "
                        f"{other}, but {value} in {name}. Give them as separate models."
                    )
        print(f"The steps of {model.name}, in order: {', '.join(names)}.", file=sys.stderr)


def _architecture(step: Pretrained) -> dict[str, object]:
    with suppress(Exception):  # the hub's errors share no base class, and the step's job names them
        config = _config(step)
        config |= config.get("text_config") or {}
        return {k: v for k, v in config.items() if _ARCHITECTURE.fullmatch(k) and v is not None}
    return {}


def _config(step: Pretrained) -> Any:
    if step.folder:
        return read_json(step.folder / "config.json")
    import huggingface_hub as hub  # slow to import

    cached = hub.try_to_load_from_cache(step.model, "config.json", revision=step.revision)
    return read_json(
        cached or hub.hf_hub_download(step.model, "config.json", revision=step.revision)
    )
