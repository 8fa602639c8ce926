#!/usr/bin/env bash
# Lets the environment import the library that planned the run. PYTHONPATH would not do, since
# Snakemake clears it for conda jobs.
set -euo pipefail
packages=$("$CONDA_PREFIX/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
ln -sfn "$BALUSTRADE_PACKAGE" "$packages/balustrade"
