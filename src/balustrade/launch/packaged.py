"""The workflow as it is installed, for use in any folder."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import yaml

from balustrade.planning.fingerprint import PACKAGE
from balustrade.support.errors import BalustradeError, check_choice
from balustrade.support.files import write_lines
from balustrade.support.text import read_lines

CONFIG = Path("config.yaml")
PROFILE = Path("profiles/slurm/config.yaml")
PRESETS = {
    "demo": "config",
    "paper": "paper",
    "pretrained": "pretrained",
    "reproduce": "reproduce",
    "small": "small",
}

_SETTING = re.compile(r"  (?P<key>\w+): .*?(?P<comment>  #.*|)")
_SETS_CORES = re.compile(r"--(cores|jobs|profile|executor)(=.*)?|-[a-zA-Z]*[cj](\d+|all)?")
_SHIPPED = re.compile(r"(--[\w-]+=)?(config/\w+\.yaml|profiles/slurm)/?")


def snakefile() -> str:
    """Return the path of the workflow's Snakefile, for `module` in a Snakefile of your own."""
    return str(_root() / "Snakefile")


def _root() -> Path:
    return PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]


def write_config(preset: str, slurm: bool) -> list[Path]:
    """Copy a preset, and the SLURM profile if it is wanted, to the current folder."""
    check_choice("preset", preset, PRESETS)
    copies = {CONFIG: Path("config", f"{PRESETS[preset]}.yaml")}
    if slurm:
        copies[PROFILE] = PROFILE
    if taken := [path for path in copies if path.exists()]:
        raise BalustradeError(f"{taken[0]}: exists already; move it away to start again")
    header = [
        "# Edit this, and start it with `balustrade run`. A key that you remove keeps its default.",
        f"# Every key is explained in {_root() / 'config/README.md'}",
        "",
    ]
    for target, source in copies.items():
        lines = list(read_lines(_root() / source))
        if (target, preset) == (CONFIG, "demo"):
            lines = list(_with_demos_recipe(lines))
        write_lines(target, header + lines[lines.index("") + 1 :] if target == CONFIG else lines)
    return list(copies)


def _with_demos_recipe(defaults: Iterable[str]) -> Iterator[str]:
    """Yield the lines of the default config, with the demo's translators and the same comments.

    The demo's vocabularies are the default ones. They stay unset, to shrink for a small corpus.
    """
    demo = yaml.safe_load((_root() / "config/demo.yaml").read_bytes())
    values: dict[str, object] = {}
    for line in defaults:
        if not line.startswith(" "):
            values = demo[line[:-1]] if line in ("model:", "training:") else {}
        elif (setting := _SETTING.fullmatch(line)) and setting["key"] in values:
            line = f"  {setting['key']}: {json.dumps(values[setting['key']])}{setting['comment']}"
        yield line


def snakemake_command(options: Sequence[str]) -> list[str]:
    """Return the command. It has all cores and the folder's config.yaml, unless told otherwise."""
    command = [sys.executable, "-m", "snakemake"]
    if CONFIG.is_file() and not any(option.startswith("--configfile") for option in options):
        command += ["--configfile", str(CONFIG)]
    if not any(map(_SETS_CORES.fullmatch, options)):
        command += ["--cores", "all"]
    return [*command, "--snakefile", snakefile(), *map(_own_or_shipped, options)]


def _own_or_shipped(option: str) -> str:
    """`config/paper.yaml` and the like mean the installed ones, unless the folder has its own."""
    match = _SHIPPED.fullmatch(option)
    if match and not Path(match[2]).exists() and (_root() / match[2]).exists():
        return f"{match[1] or ''}{_root() / match[2]}"
    return option
