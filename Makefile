PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# The tests start the command hundreds of times, and would compile it each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install constraints

demo: $(INSTALLED)
	$(BIN)/consolidate demo

test: $(INSTALLED)
	$(BIN)/pytest -n auto --cov

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "consolidate needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# Pins the newest versions that fit pyproject.toml, for every Python from 3.11 on. Needs uv.
constraints:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt
