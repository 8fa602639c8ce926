"""The reference pages say what the code does."""

import re
import runpy
import tomllib

import pytest

from helpers.paths import ROOT

GENERATOR = runpy.run_path(str(ROOT / "docs/generate.py"))


@pytest.mark.parametrize("path", GENERATOR["PAGES"])
def test_a_generated_page_is_fresh(path):
    assert (ROOT / path).read_text() == GENERATOR["page"](path), "run `make format`"


def test_the_architectures_page_has_the_layers_that_are_enforced_and_files_that_exist():
    manual = (ROOT / "docs/architecture.md").read_text()
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    _, *layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    table = manual.partition("| package | holds |")[2].partition("\n\n")[0]
    rows = re.findall(r"(?m)^\| (`.*?`) \|", table)
    assert [row.replace("`", "").replace(",", " |") for row in rows] == layers
    for name, path in re.findall(r"(?m)^\| `(\w+)` \| `(\S+\.py)`", manual):
        assert re.search(rf"class {name}\b", (ROOT / "src/balustrade" / path).read_text())
    for path in re.findall(r"`(\w+/[\w/.]*)`", manual):
        assert (ROOT / path).exists() or (ROOT / "src/balustrade" / path).exists(), path
