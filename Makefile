# The first of these that the dependencies have wheels for, as in pyproject.toml.
PYTHON ?= python3 python3.14 python3.13 python3.12 python3.11
SUITS := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
ANNDATA_BASE ?= $(BIN)/python
ANNDATA_PYTHON := .venv/anndata/$(notdir $(BIN))/python

.PHONY: run test quick lint

run: .venv/.app
	$(BIN)/manifold-lab $(ARGS)

# Without bytecode, every server and worker of the tests would compile the app again.
test quick: export PYTHONDONTWRITEBYTECODE :=

test: export ANNDATA_PYTHON := $(abspath $(ANNDATA_PYTHON))
test: .venv/.test .venv/anndata/.installed
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal $(ARGS)

quick: .venv/.test
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --quick $(ARGS)

lint: .venv/.lint node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install eslint

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	@touch $@

# anndata opens our .h5ad copies in the tests. It may need other versions of our libraries.
.venv/anndata/.installed: | .venv/pyvenv.cfg
	$(ANNDATA_BASE) -m venv .venv/anndata
	$(ANNDATA_PYTHON) -m pip install --quiet --no-compile anndata
	@touch $@

.venv/pyvenv.cfg:
	@for python in $(PYTHON); do \
		"$$python" -c '$(SUITS)' 2>/dev/null && exec "$$python" -m venv .venv; \
	done; \
	echo "Manifold Lab needs Python 3.11 to 3.14. Install one, or name it: make PYTHON=/path/to/python3.14" >&2; \
	exit 1

.venv/.app: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --editable .
	@touch $@

.venv/.%: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --editable ".[$*]"
	@touch $@ .venv/.app
