PYTHON ?= python3
VENV := .venv
READY := $(VENV)/.ready
IN_VENV := . $(VENV)/bin/activate &&

.PHONY: run test test-long bench gpu-check lint format setup

# Snakemake's options go in ARGS: make run ARGS="--configfile my.yaml"
run: $(READY)
	$(IN_VENV) snakemake --cores all $(ARGS)

test: $(READY)
	$(IN_VENV) pytest -n 2 -m "not long" $(ARGS)

# Stanza, the presets, a real pretrained model, installing, the recipes and SLURM.
test-long: $(READY)
	$(IN_VENV) pytest -n 2 -m long $(ARGS)

# Speed and memory, beside other tools. See docs/performance.md.
bench: $(READY)
	$(IN_VENV) python -m benchmarks $(ARGS)

# The GPU tests, and the speed and memory of the paper's model. See docs/workflow.md.
gpu-check: $(READY)
	$(IN_VENV) python -m benchmarks.gpu_check

lint: $(READY)
	$(IN_VENV) ruff check . && ruff format --check .
	$(IN_VENV) mypy
	$(IN_VENV) lint-imports --no-cache
	$(IN_VENV) snakefmt --check Snakefile workflow
	$(IN_VENV) mkdocs build

format: $(READY)
	$(IN_VENV) ruff check --fix --exit-zero --quiet . && ruff format . && snakefmt Snakefile workflow
	$(IN_VENV) python -m balustrade.pipeline.loading
	$(IN_VENV) python docs/generate.py

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "balustrade needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --constraint constraints.txt --editable '.[dev]'
	$(VENV)/bin/python -m compileall -q src  # pip leaves this out of an editable install
	touch $@
