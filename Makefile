# Needs Python 3.11 or later. `make test VENV=/some/env` uses an environment of your own as it is.
PYTHON ?= python3
VENV ?= .venv
PYTEST_ARGS ?=

BIN := $(abspath $(VENV))/bin
SOURCE := cli.py engine axioms experiments ui
DEMO_QUERY := how to compare BM25 variants

# Only the default environment is ours to install into. Each target installs the extra that it needs.
needs = $(if $(filter .venv,$(VENV)),.venv/.has-$(1))

.PHONY: demo test lint format bench-env clean

demo: $(call needs,core)
	@mkdir -p .scratch
	"$(BIN)/axiomsearch" index .scratch/demo.idx docs --overwrite
	"$(BIN)/axiomsearch" search .scratch/demo.idx "$(DEMO_QUERY)" -k 5

test: $(call needs,test)
	"$(BIN)/pytest" $(PYTEST_ARGS)

# The checkers know a package by its folder's name, so they see the source through links.
lint: $(call needs,lint)
	"$(BIN)/ruff" check .
	@mkdir -p .scratch/axiomsearch && touch .scratch/axiomsearch/__init__.py
	@for name in $(SOURCE); do ln -sfn ../../$$name .scratch/axiomsearch/$$name; done
	@ln -sfn ../benchmarks .scratch/benchmarks
	cd .scratch && "$(BIN)/mypy" --config-file ../pyproject.toml axiomsearch benchmarks
	cd .scratch && "$(BIN)/lint-imports" --no-cache ../pyproject.toml

format: $(call needs,lint)
	"$(BIN)/ruff" check --fix-only .
	"$(BIN)/ruff" format .

bench-env: $(call needs,bench)

clean:
	rm -rf .venv .scratch build dist *.egg-info

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed: set PYTHON=" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml .venv/pyvenv.cfg
	.venv/bin/python -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter core,$*),,[$*])"
	@touch $@
