#!/usr/bin/env bash
# Lets the environment import the library from the checkout. PYTHONPATH would not do, since
# Snakemake clears it for conda jobs.
set -euo pipefail
packages=$("$CONDA_PREFIX/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
echo "$BALUSTRADE_SOURCE" > "$packages/balustrade.pth"
