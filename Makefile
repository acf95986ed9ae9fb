PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lint format docs setup

# Train LHUA on the built-in movie domain. ARGS goes to `lhua train`.
run: $(READY)
	$(BIN)/lhua train $(ARGS)

# ARGS goes to pytest.
test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

format: $(READY)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

# Build the docs site into site/. Any warning is an error.
docs: $(READY)
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

setup: $(READY)

# torch goes in first, so that no other package's range chooses its build.
$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt torch
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
