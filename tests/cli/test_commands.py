import inspect
import json
import os
import pty
import re
import subprocess
import sys
import termios

import numpy as np
import pytest
from typer.testing import CliRunner

import balustrade
from balustrade.attention.dump_writer import write_dump
from balustrade.attention.source import Sentence
from balustrade.cli import app
from helpers.commands import command, program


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
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    text = command("evaluate", *files, "--baseline", "rbranch").stdout
    assert "F1               70.6%  [70.6%, 70.6%]\n" in text
    assert "method:rbranch|protocol:paper|heads:none|model:unnamed|reference:trees.mrg#" in text
    text = command("evaluate", *files, "--heads", "L1H1", "--versus", "--details").stdout
    assert all(part in text for part in ("the strongest", "recall (word)", "F1 1-10 words"))


def test_a_layer_stands_for_all_its_heads(files):
    whole_layer, one_head = (command("extract", files[0], "--heads", h) for h in ("l1", "L1H1"))
    assert whole_layer.stdout == command("extract", files[0]).stdout != one_head.stdout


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
        (["--method", "cky"], "choose from: balusters, distance, chart, vote, cohesion"),
        (["--protocol", "evalb"], "choose from: paper, words, standard"),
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
    assert program("extract", tmp_path / "d.h5").stdout == "(X é)\n"


def test_help_loads_no_heavy_library():
    line = [sys.executable, "-X", "importtime", "-m", "balustrade", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "numba", "h5py", "pandas"}


@pytest.mark.parametrize(
    "name",
    [
        "import",
        "attend",
        "extract",
        "evaluate",
        "select",
        "trees",
        "explore",
        "translate",
        "init",
        "run",
    ],
)
def test_each_commands_help_has_an_example(name):
    text = " ".join(CliRunner().invoke(app, [name, "--help"]).output.split())
    assert f"balustrade {name} " in text.partition("Example:")[2]


def test_the_version():
    assert command("--version").stdout == f"balustrade {balustrade.__version__}\n"


def test_trees_and_references_come_from_standard_input(files):
    done = command("trees", "--format", "jsonl", input="( (S (NP-SBJ a b) (-NONE- *) c))")
    assert json.loads(done.stdout) == {
        "words": ["a", "b", "c"],
        "spans": [[0, 1, "NP"], [0, 2, "S"]],
    }
    piped = command("evaluate", files[0], "--reference", "-", "--json", input=files[2].read_text())
    assert json.loads(piped.stdout)["f1"] == balustrade.evaluate(files[0], files[2]).f1


def test_a_closed_pipe_is_no_error(write):
    line = [sys.executable, "-m", "balustrade", "trees", write("trees", "(S a b)\n" * 100_000)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"(S a b)\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_progress_shows_only_on_a_terminal(files):
    assert command("select", *files).stderr == ""
    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    line = [sys.executable, "-m", "balustrade", "select", *files]
    subprocess.run(line, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.close(terminal)
    assert b"head addition" in os.read(reader, 1000)
    os.close(reader)


@pytest.mark.long
def test_init_writes_a_config_that_run_takes_and_overwrites_nothing(tmp_path):
    assert command("init", "--preset", "paper", "--slurm", cwd=tmp_path).returncode == 0
    config = tmp_path / "config.yaml"
    config.write_text(config.read_text().replace("name: paper", "name: mine"))
    assert "exists already" in command("init", cwd=tmp_path).stderr
    plan = program("run", "-n", "--profile", "profiles/slurm", cwd=tmp_path)
    assert plan.stdout.count("log: results/mine/logs/train.") == 6
    target = "results/pretrained/attention/en/roberta-base.h5"
    plan = program(
        "run", "-n", "--configfile", "config/pretrained.yaml", "--", target, cwd=tmp_path
    )
    assert target in plan.stdout and "xlm-roberta-base.h5" not in plan.stdout
    assert "train" not in re.findall(r"rule (\w+):", plan.stdout)


def test_each_option_is_a_parameter_of_the_librarys_function_with_the_same_default():
    commands = {each.callback.__name__: each.callback for each in app.registered_commands}
    commands["import_attention"] = commands["import_"]
    del commands["translate"]  # it decodes standard input itself
    shared = commands.keys() & set(balustrade.__all__)
    assert len(shared) == 11
    for name in shared:
        parameters = inspect.signature(getattr(balustrade, name)).parameters
        for option in inspect.signature(commands[name]).parameters.values():
            if option.name not in ("context", "as_json", "details", "format_", "latex"):
                assert option.default in (parameters[option.name].default, option.empty), option


def test_help_and_evaluate_leave_slow_libraries_unloaded(files, monkeypatch):
    def imported(*arguments):
        done = program(*arguments)
        assert done.returncode == 0
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert command("evaluate", *files).returncode == 0  # this compiles the kernels
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    assert "numpy" not in imported("--help")
    modules = imported("evaluate", *files)
    assert "numba" in modules
    assert not modules & {"matplotlib", "pandas", "scipy.special", "torch"}
