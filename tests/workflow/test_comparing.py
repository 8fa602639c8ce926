"""The pairs of systems that the config asks to compare."""

import pytest
import yaml

from balustrade import BalustradeError, compare
from helpers.projects import load_config


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("[[en-de, en-cs]]", "`comparisons` has 'en-cs': choose from rand.init, en-de, "),
        ("[[en-de, de-en]]", "en-de and de-en read no language in common"),
        ("[[en-de, en-fr], [en-de, en-fr]]", r"has \[en-de, en-fr\] twice"),
        ("[[en-de, en-de]]", "must not repeat"),
        ("[[en-de]]", "`comparisons.0`"),
        ("[en-de, en-fr]", "`comparisons.0`"),
    ],
)
def test_a_wrong_pair_is_refused(pairs, message):
    with pytest.raises(BalustradeError, match=message):
        load_config({"comparisons": yaml.safe_load(pairs)})


@pytest.mark.long
def test_the_table_has_what_the_function_gives(copied):
    project = copied
    changes = {"comparisons": [["de-en", "rand.init"]], "fitting": {"sentences": 8}}
    project.finish("results/tiny/tables/changes.tsv", changes=changes)
    dumps = [project.results / f"attention/de/{name}.h5" for name in ("de-en", "rand.init")]
    found = compare(*dumps, project.results / "references/de.jsonl", first=8).to_frame()
    table = project.table("changes")
    assert {*table["method"]} == {"probe"}
    assert [*table["difference"]] == pytest.approx([*100 * found["difference"]], abs=1e-3)
    assert [*table["difference_low"]] == pytest.approx([*100 * found["low"]], abs=1e-3)
