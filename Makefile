# Every target installs what it needs into .venv (and .tools, for the test tools from npm).
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# Without npm, the tests that need these tools skip with a reason.
NODE_TOOLS := $(if $(shell command -v npm),.tools/installed)
BASE ?= main
LATEST_PYTHON ?= $(shell for minor in $$(seq 30 -1 11); do python3.$$minor -c '' 2>/dev/null && echo python3.$$minor && break; done)

.PHONY: route generate check review test test-latest lint bench conformance soak serve constraints clean

route: generate
	$(BIN)/kairo models route --require vision --min-context 200000

generate: .venv/installed
	$(BIN)/capsmith generate

check: .venv/installed
	$(BIN)/capsmith check

review: .venv/installed
	@$(BIN)/capsmith diff --merge-base $(BASE) $(ARGS)

serve: generate
	$(BIN)/kairo serve $(ARGS)

test: .venv/installed-test $(NODE_TOOLS)
	$(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

# No constraints, and past the caps in pyproject.toml: it shows whether those can be raised.
test-latest: $(NODE_TOOLS)
	$(LATEST_PYTHON) -m venv --clear .tools/latest
	.tools/latest/bin/python -m pip install --quiet --editable '.[test]'
	.tools/latest/bin/python -m pip install --quiet --upgrade --no-warn-conflicts mcp pydantic uvicorn
	.tools/latest/bin/pytest --numprocesses auto --dist worksteal $(ARGS)

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-bench .tools/bench/installed
	$(BIN)/python -m tests.bench $(ARGS)

conformance: .venv/installed-test
	$(BIN)/python -m tests.conformance $(ARGS)

soak: .venv/installed-test
	$(BIN)/python -m tests.soak $(ARGS)

constraints:
	$(PYTHON) -m venv --clear .tools/fresh
	.tools/fresh/bin/python -m pip install --quiet --editable '.[test,bench]'
	sed -i.old '2,$$d' constraints.txt && rm constraints.txt.old
	.tools/fresh/bin/python -m pip freeze --exclude-editable >> constraints.txt

clean:
	rm -rf .venv .tools build dist

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: set PYTHON")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@touch $@

.venv/installed-test: .venv/installed
	$(INSTALL) --editable '.[test]'
	@touch $@

.venv/installed-bench: .venv/installed-test
	$(INSTALL) --editable '.[bench]'
	@touch $@

.tools/bench/installed:
	mkdir -p $(@D)
	npm install --prefix $(@D) --silent --no-audit --no-fund --no-package-lock @octokit/openapi@24.0.0
	@touch $@

.tools/installed: tests/package.json
	mkdir -p .tools && cp $< .tools/
	cd .tools && npm install --silent --no-audit --no-fund --no-package-lock
	@touch $@
