"""Writes the reference pages from the code. `make format` runs it.

Each page has a hand-written start, which ends at `MARK`. All that follows the mark is replaced.
"""

import inspect
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

import balustrade
from balustrade.cli import TASKS, name_of, summary_of

ROOT = Path(__file__).parents[1]
MARK = "Run `make format` to update it. -->\n"
# What the user chooses as the key of a mapping, where its entries have keys of their own.
PLACEHOLDERS = {"references": "LANG", "steps": "NAME"}

Schema = dict[str, Any]


def commands() -> Iterator[str]:
    """Yield the commands by task, and then what Typer's docs command says of each."""
    for task, group in TASKS.items():
        yield f"**{task}**\n"
        for command in group:
            name = name_of(command)
            yield f"- [`{name}`](#balustrade-{name}): {summary_of(command)}"
        yield ""
    typer = [sys.executable, "-m", "typer", "balustrade.cli", "utils", "docs", "--name=balustrade"]
    text = subprocess.run(typer, capture_output=True, encoding="utf-8", check=True).stdout
    text = text[text.index("## `") :]
    text = re.sub(r"\* `--help`.*\n", "", text).replace("**Options**:\n\n\n", "")
    text = re.sub(r"\*\*Usage\*\*:\n\n```console\n\$ (.*)\n```", r"**Usage**: `\1`", text)
    yield re.sub(r"Example: (.*)", r"```sh\n\1\n```", text)


def library() -> Iterator[str]:
    """Yield each public name's signature, without its annotations, and its docstring."""
    for name in sorted(balustrade.__all__, key=lambda name: (name[0].isupper(), name)):
        public = getattr(balustrade, name)
        yield f"### `{name}`\n"
        if public is not balustrade.BalustradeError:
            yield f"```python\n{name}{_signature(public)}\n```\n"
        yield f"{inspect.getdoc(public)}\n"


def _signature(public: Callable[..., object]) -> str:
    signature = inspect.signature(public)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    parameters = str(inspect.Signature(bare)).replace("'", '"')
    if len(parameters) > 70:
        parameters = "(\n    " + parameters[1:-1].replace(", ", ",\n    ") + ",\n)"
    if inspect.isclass(public):
        return parameters
    returned = inspect.formatannotation(signature.return_annotation).replace("'", "")
    returned = re.sub(r"(\w+\.)+", "", returned)
    # The page has one name for attention, whether it is in a file or in memory.
    return parameters + " -> " + re.sub("AttentionInMemory|Dump", "Attention", returned)


def configuration() -> Iterator[str]:
    """Yield one table for the plain keys, and one for each key that has keys of its own."""
    schema = yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_bytes())
    defaults = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())
    plain, sections = [], []
    for name, key in schema["properties"].items():
        own, *below = _rows(name, key, defaults[name], schema["$defs"])
        if below:
            sections += [f"## `{name}`\n", f"{own[2]}\n", *_table(below)]
        else:
            plain.append(own)
    yield from ["## General\n", *_table(plain), *sections]


def _rows(path: str, key: Schema, default: Any, models: Schema) -> Iterator[tuple[str, Any, str]]:
    """Yield the path, the default and the description of this key, and of those below it."""
    yield path, default, " ".join(key.get("description", "").split())
    model = re.search(r"#/\$defs/(\w+)", json.dumps(key))
    if not model or path == "training.pairs":  # a pair's keys are those of `training`
        return
    defaults = default if "$ref" in key else {}
    if key.get("type") == "array":
        path += "[]"
    elif key.get("type") == "object":
        path += f".{PLACEHOLDERS[path.rpartition('.')[2]]}"
    for name, below in models[model[1]]["properties"].items():
        own = defaults.get(name, below.get("default", ...))
        yield from _rows(f"{path}.{name}", below, own, models)


def _table(rows: list[tuple[str, Any, str]]) -> Iterator[str]:
    yield "| key | default | meaning |\n|---|---|---|"
    for path, default, meaning in rows:
        value = yaml.safe_dump(default if default is not ... else None, default_flow_style=True)
        shown = f"`{value.splitlines()[0]}`" if len(value) < 60 else "see `config.yaml`"
        yield f"| `{path}` | {'required' if default is ... else shown} | {meaning} |"
    yield ""


PAGES = {
    "docs/commands.md": commands,
    "docs/library.md": library,
    "config/README.md": configuration,
}


def page(path: str) -> str:
    start, mark, _ = (ROOT / path).read_text(encoding="utf-8").partition(MARK)
    return f"{start}{mark}\n" + "\n".join(PAGES[path]()).rstrip() + "\n"


if __name__ == "__main__":
    for path in PAGES:
        (ROOT / path).write_text(page(path), encoding="utf-8")
