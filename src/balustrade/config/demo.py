"""The config of a run that was given none."""

import logging
import os
from pathlib import Path
from typing import Any

import yaml

from balustrade.config.keys import Config
from balustrade.config.loading import read_defaults
from balustrade.support.files import StrPath

log = logging.getLogger(__name__)

# The jobs on a cluster read the config again, and must find what the run's start found.
_HAS_ENCODER = "BALUSTRADE_DEMO_ENCODER"
TIMEOUT_SECONDS = 10


def demo_config(preset: StrPath, defaults_file: StrPath) -> dict[str, Any]:
    """Return the preset, less its pretrained model if that cannot be had.

    An edited `defaults_file` is the user's own config, which the preset must not overrule.
    """
    if read_defaults(defaults_file) != Config().model_dump():
        log.warning("config/config.yaml has been edited, so config/demo.yaml is not laid over it")
        return {}
    config: dict[str, Any] = yaml.safe_load(Path(preset).read_bytes())
    model = config["pretrained"][0]["model"]
    if _HAS_ENCODER not in os.environ:
        os.environ[_HAS_ENCODER] = "yes" if _can_be_had(model) else "no"
    if os.environ[_HAS_ENCODER] == "no":
        log.warning("the demo goes on without %s, since the hub cannot be reached", model)
        del config["pretrained"]
    return config


def _can_be_had(model: str) -> bool:
    import huggingface_hub as hub  # slow to import

    if isinstance(hub.try_to_load_from_cache(model, "model.safetensors"), str):
        return True
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(model, "config.json"), timeout=TIMEOUT_SECONDS)
    except Exception:  # the hub's errors share no base class
        return False
    return True
