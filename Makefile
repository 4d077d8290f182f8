PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# Files stay in order, so that the slow ones, which have few tests, do not come last.
PYTEST := $(BIN)/pytest --numprocesses logical --maxprocesses 8 --dist loadfile --no-loadscope-reorder

.PHONY: run test test-servers screenshots lint setup lock

run: setup
	@exec $(BIN)/python manage.py serve --port $(PORT)

test: setup
	$(PYTEST)

# The database, queue and browser tests, on a PostgreSQL and a Redis that last for this run.
test-servers: setup
	$(BIN)/python -m tests.support.services $(PYTEST) -m services

# The tutorial's pictures.
screenshots: setup
	SCREENSHOTS=docs/images $(BIN)/pytest tests/browser/test_tutorial.py

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy

# Compiled here, since where PYTHONDONTWRITEBYTECODE is set each process would do it again.
setup: .venv/installed
	@$(BIN)/python -m compileall -q synthweb jobs

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "synthweb needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	touch $@

# Pins what pyproject.toml declares, and keeps the pins that still fit.
lock:
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--quiet --no-annotate --custom-compile-command "make lock" --output-file requirements.txt
