PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

ifeq ($(firstword $(MAKECMDGOALS)),evaluate)
# In `make evaluate DIR`, make takes DIR for a second goal. So no other command is defined here, in case the folder is
# called `test`, and `%` makes any goal by doing nothing.
export HISTORIES := $(or $(wordlist 2,$(words $(MAKECMDGOALS)),$(MAKECMDGOALS)),$(DIR))
.PHONY: evaluate always

evaluate: .venv/product  ## Score a folder of labelled histories; ARGS="--weights FILE" passes options
	@$(BIN)/python -m sminerd.evaluate $(ARGS) -- $${HISTORIES:+"$$HISTORIES"}

Makefile pyproject.toml requirements.lock: ;
%: always
	@:
else
.PHONY: run demo test lint bench reference picture lock

run: .venv/product  ## Print the report on your own history; ARGS="--since all" passes options
	@$(BIN)/sminerctl run $(ARGS)

demo: .venv/product  ## Print a report on made-up transcripts, in a scratch HOME
	@$(BIN)/python testdata/demo/run.py $(ARGS)

test: .venv/tools
	$(BIN)/python -m pytest -q -n auto $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/tools  ## ARGS=DIR measures on that folder of transcripts, in place of generated ones
	$(BIN)/python -m tests.benchmarks.run $(ARGS)

reference: .venv/tools  ## Write docs/commands.md again
	$(BIN)/python -m tests.support.reference > docs/commands.md

picture: .venv/tools  ## Take the README's picture of the demo report again; needs Chromium
	$(BIN)/python -m testdata.demo.picture docs/report.png

lock:  ## Needs uv
	uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 --extra dev pyproject.toml -o requirements.lock
endif

# The lock file pins every package. As constraints, it installs only those that are asked for.
.venv/product: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sminer needs Python 3.11 or later: try make PYTHON=python3.11")'
	@echo "Setting up .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(PIP) -c requirements.lock -e . >&2
	@touch $@

.venv/tools: .venv/product
	@$(PIP) -c requirements.lock -e '.[dev]' >&2
	@touch $@
