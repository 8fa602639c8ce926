import json
import subprocess
import sys

import numpy as np
import pytest
from examples import command

from balustrade.attention.dump import Sentence, write_dump


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """L1H1's balusters are [a] [b- c (] [EOS]; L1H2's are [a b-] [c ( EOS]."""
    folder = tmp_path_factory.mktemp("a földer")
    attention = np.eye(5)[[[[0, 1, 1, 1, 4], [0, 0, 2, 2, 2]]]]
    np.savez(folder / "a.npz", attention, attention)
    (folder / "tokens.txt").write_text("a b@@ c (\n" * 2)
    (folder / "trees.mrg").write_text("(S (A a) (B bc) (C -LRB-))\n" * 2)
    dump = folder / "dump.h5"
    done = command("import", folder / "a.npz", "--tokens", folder / "tokens.txt", "-o", dump)
    assert (done.returncode, done.stdout) == (0, "")
    return dump, "--reference", folder / "trees.mrg"


def test_extract_prints_brackets_or_json(files):
    brackets = command("extract", files[0], "--heads", "L1H2").stdout
    assert brackets == "(X (X a b@@) (X (X c -LRB-) EOS))\n" * 2
    lines = command("extract", files[0], "--heads", "L1H2", "--format", "jsonl").stdout
    assert json.loads(lines.splitlines()[1]) == {
        "tokens": ["a", "b@@", "c", "(", "EOS"],
        "spans": [[0, 1], [0, 4], [2, 3], [2, 4]],
    }


def test_evaluate_prints_fractions_or_percent(files):
    # The reference is (a (b- c) ("(" EOS)), and rbranch crosses it with (c "(" EOS) alone.
    scores = json.loads(command("evaluate", *files, "--baseline", "rbranch", "--json").stdout)
    expected = {"precision": 3 / 4, "recall": 2 / 3, "f1": 12 / 17, "sentences": 2, "skipped": 0}
    assert scores == pytest.approx(expected)
    text = command("evaluate", *files, "--baseline", "rbranch").stdout
    assert text == "precision 75.0%  recall 66.7%  F1 70.6%  sentences 2\n"


def test_select_reports_the_held_out_sentences(files):
    selection = json.loads(command("select", *files, "--first", "1", "--json").stdout)
    assert selection["heads"] == ["L1H1"]
    assert selection["heldout"]["sentences"] == 1
    assert selection["heldout"]["precision"] == selection["precision"] > 1 / 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--heads", "L2H1"], "unknown head 'L2H1'; this dump has L1H1 to L1H2"),
        (["--baseline", "middle"], "choose from: lbal, rbal, lbranch, rbranch"),
        (["--reference", "absent.mrg"], "absent.mrg: no such file"),
        (["--heads", "L1H1", "--layer-means"], "layer means go with all heads"),
    ],
)
def test_an_error_is_one_line_on_standard_error(files, options, message):
    done = command("evaluate", *files, *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr


def test_trees_are_utf_8_in_any_locale(tmp_path, monkeypatch):
    write_dump(tmp_path / "d.h5", [(Sentence(["é"], ["é"], [0]), np.ones((1, 1, 1, 1)))], {})
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert command("extract", tmp_path / "d.h5").stdout == "(X é)\n"


def test_help_loads_no_heavy_library():
    program = [sys.executable, "-X", "importtime", "-m", "balustrade", "--help"]
    done = subprocess.run(program, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "numba", "h5py", "pandas"}
