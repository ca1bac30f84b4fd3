PYTHON ?= python3
DATASET ?=
ATTRIBUTE ?= sentiment
BIN := .venv/bin

# Compiling every installed module takes minutes, so Python caches those that it imports instead.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo docs lint pytest quick test weights gpu-check

install: .venv/installed

# torch goes first and alone, so that pip takes a local CPU build where there is one.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt torch
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[endpoint,nouns,onnx,xlsx,dev]'
	touch $@

demo: install
	$(BIN)/python recipes/demo.py --dataset "$$DATASET" --attribute_column "$$ATTRIBUTE"

docs: install
	$(BIN)/mkdocs build --strict

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

pytest: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal

quick: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not (long or hub or slow)'

test: install
	$(MAKE) --jobs 2 lint docs pytest

# Only after a change to a rewriter's layers or tokenizer. It trains the weights that tests of behaviour load.
weights: install
	$(BIN)/pytest --retrain tests/jobs/style

# The benchmark goes first, since it fails where there is no GPU, and the tests would only be skipped.
gpu-check: install
	HF_HUB_OFFLINE=1 $(BIN)/python -m benchmarks.gpu_speed
	$(BIN)/pytest tests/training/test_gpu.py tests/jobs/blind/test_gpu.py

export DATASET ATTRIBUTE
