# Every target installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin
BASE ?= main

.PHONY: test generate check review serve

test: check
	$(BIN)/mypy
	$(BIN)/pytest

generate: .venv/installed
	$(BIN)/capsmith generate
	$(BIN)/capsmith stubs

check: .venv/installed
	$(BIN)/capsmith check

review: .venv/installed
	@$(BIN)/capsmith diff --merge-base $(BASE) $(ARGS)

serve: .venv/installed
	$(BIN)/notebook serve $(ARGS)

.venv/installed: pyproject.toml $(wildcard vendor/*.whl)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[test]'
	@touch $@
