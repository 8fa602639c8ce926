"""Results whose dates mislead, and what a job's own Python is sent."""

import os
import pickle
import time
from pathlib import Path

import pytest

from balustrade.pipeline.stamps import NOW, Job, Stamp, renew_now
from helpers.paths import ROOT
from helpers.projects import TWO_LANGUAGES, Project

DAY = 86_400
READ, SPLIT = "results/tiny/references/treebank/de.jsonl", "results/tiny/corpus/split.json"


def test_dates_ahead_of_the_clock_come_back_in_their_order(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    now = int(time.time())
    dates = [now - DAY, now - 1, now + DAY, now + DAY + 0.5, now + 9000 * DAY]
    files = [write(f"results/folder/{number}", "") for number in range(len(dates))]
    for file, date in zip(files, dates, strict=True):
        os.utime(file, (date, date))
    renew_now("results")
    after = [path.stat().st_mtime for path in [*files, Path(NOW)]]
    assert after == sorted(set(after)) and after[0] == dates[0]


def test_a_stamp_is_pickled_without_a_path():
    stamp = Stamp.of("logs/score.log", Job({}, {}, ("absent",)), ROOT / "workflow/scripts/score.py")
    assert stamp.code_files and b"pathlib" not in pickle.dumps(stamp)


@pytest.mark.long
def test_neither_dates_ahead_nor_touch_hide_a_changed_setting_or_treebank(tmp_path):
    project = Project(tmp_path, TWO_LANGUAGES)
    project.finish(READ, SPLIT)
    for path in project.results.rglob("*"):
        os.utime(path, (time.time() + DAY,) * 2)
    (tmp_path / "trees.de").write_text("(S other words)\n")
    output = project.finish(READ, SPLIT, changes={"corpus": {"evaluation": 7}})
    assert "other" in (tmp_path / READ).read_text() and "rule intersect" not in output
    assert len((project.results / "corpus/eval.de.txt").read_text().splitlines()) == 7
    (tmp_path / "trees.de").write_text("(S third words)\n")
    assert "will still run, with all that follows: read_treebank." in project.finish(
        READ, "--touch"
    )
    assert [*project.planned(READ)] == ["read_treebank.de"]
