PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# The tests start the command hundreds of times, and would compile it each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-tools lint install constraints

demo: $(INSTALLED)
	$(BIN)/consolidate demo

test: $(INSTALLED)
	$(BIN)/pytest -n auto --cov

# In the real coding tools, against a mock model. Needs Linux, tmux and iproute2. ONLY='-k codex' narrows it.
test-tools: $(INSTALLED) .tools/installed
	tests/tools/isolated.sh $(BIN)/pytest tests/tools $(ONLY)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "consolidate needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@# The launchers that an older pip writes import `re`, which costs the hook more than its own work does.
	$(BIN)/python -m pip install --quiet pip==26.3.1
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

.tools/installed: tests/tools/package.json tests/tools/install.sh
	tests/tools/install.sh .tools
	touch $@

# Pins the newest versions that fit pyproject.toml, for every Python from 3.11 on. Needs uv.
constraints:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt
