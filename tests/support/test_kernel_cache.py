"""The kernels' cache."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
from balustrade.support.kernels import kernel
from shared_kernels import FACTOR

@kernel
def scale(x):
    return FACTOR * x

print(scale(2), sum(scale.stats.cache_misses.values()))
"""


@pytest.fixture
def start(tmp_path, write):
    """Starts some processes together, and gives each one's result and its number of compilings."""
    write("package/shared_kernels.py", "FACTOR = 3")
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    program = [sys.executable, "-B", write("package/kernels.py", PROGRAM)]

    def together(count):
        options = {"env": environment, "stdout": subprocess.PIPE, "text": True}
        processes = [subprocess.Popen(program, **options) for _ in range(count)]
        return sorted(process.communicate()[0].strip() for process in processes)

    return together


@pytest.mark.long
def test_six_jobs_compile_once_though_the_package_cannot_be_written(start, write, tmp_path):
    write("package/__pycache__", "a file in the way, which stops root too")
    assert start(6) == ["6 0"] * 5 + ["6 1"]
    assert list(tmp_path.rglob("*.nbi"))


@pytest.mark.long
def test_a_change_in_a_neighbouring_file_compiles_again(start, write):
    assert start(1) == ["6 1"]
    write("package/shared_kernels.py", "FACTOR = 4")
    assert start(1) == ["8 1"]
