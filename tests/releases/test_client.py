"""A program written against a release gets the same answers from every later one."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from balustrade import evaluate
from helpers import warm
from helpers.paths import STORED


def differences(then, now, place):
    """Yield where `now` differs. Objects and signatures may gain fields, and tables columns."""
    if isinstance(then, dict) and isinstance(now, dict):
        if "columns" in then:
            width = len(then["columns"])
            now = now | {
                "columns": now["columns"][:width],
                "rows": [r[:width] for r in now["rows"]],
            }
        for key in then:
            yield from differences(then[key], now.get(key, "is gone"), f"{place}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{place}/{index}")
    elif isinstance(then, str) and then.startswith("method:"):
        if {field for field in then.split("|") if "version:" not in field} - {*now.split("|")}:
            yield place, then, now
    elif now != (pytest.approx(then, abs=2e-4) if isinstance(then, float) else then):
        yield place, then, now


def corrected(then):
    """That release gave verdicts on the client's 12 sentences, which are too few."""
    if isinstance(then, list):
        return [*map(corrected, then)]
    if isinstance(then, str):
        return re.sub(r"p = 0\.\d+", "p = 1.000", then)
    if not isinstance(then, dict):
        return then
    if "columns" in then:
        rows = [[*map(no_verdict, then["columns"], row)] for row in then["rows"]]
        return then | {"rows": rows}
    return {key: no_verdict(key, corrected(value)) for key, value in then.items()}


def no_verdict(key, value):
    if key == "beats":
        return type(value)()
    return 1.0 if key.endswith("p_value") and value != "" else value


def test_a_new_field_is_no_difference_and_a_new_value_is():
    then = {"f1": 0.5, "signature": "method:a|version:1", "heads": ["L1H1"]}
    assert not [*differences(then, then | {"new": 1, "signature": "method:a|b:c|version:2"}, "")]
    changed = {"f1": 0.501, "signature": "method:b|version:1", "heads": []}
    assert len([*differences(then, changed, "")]) == 3


@pytest.mark.long
@pytest.mark.parametrize(
    ("release", "part"),
    [*(("3c7fbe1", part) for part in ("library", "commands", "workflow")), ("660063e", "library")],
)
def test_a_releases_client_gets_the_same_answers(tmp_path, release, part):
    program = [warm.python(), Path(__file__).with_name(f"client_{release}.py"), part]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-8000:]
    then = json.loads((STORED / f"answers-{release}/{part}.json").read_text())
    now = json.loads(done.stdout)
    if release == "3c7fbe1":
        then = corrected(then)
    else:  # it claimed a share of split words for trees that no model had read
        then["baseline"]["split_words"] = then["given"]["split_words"] = None
        # And it scored a probe on all 44 trees, with the 10 that had fitted it.
        rest = evaluate(reference=tmp_path / "trees.mrg", baseline="rbranch", skip=10)
        then["evaluate"] = [34, rest.ceiling]
        # This answer lists an object's fields, which may become more.
        now["fit"][0] = [field for field in now["fit"][0] if field in then["fit"][0]]
    assert list(differences(then, now, part)) == []
