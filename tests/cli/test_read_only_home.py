import os

from helpers.commands import program


def test_a_run_names_the_variable_that_moves_snakemakes_cache(tmp_path, write):
    home = write("home", "a file in the way, which stops root too")
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": ""}
    done = program("run", "--dry-run", cwd=tmp_path, env=environment)
    assert done.returncode == 1
    assert done.stderr.startswith(f"error: the cache {home}/.cache/snakemake cannot be written")
    assert done.stderr.endswith("XDG_CACHE_HOME.\n")
