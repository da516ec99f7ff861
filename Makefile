# Each target does its own set-up. It needs git, make and Python 3.15.
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
BIN := .venv/bin
# With no bytecode kept, each worker would compile every test and its assertions again.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q --dist worksteal

.PHONY: demo test test-real lint bench bench-wide screenshot tools pin

demo: .venv/installed
	$(BIN)/alf-tui demo

# More workers than cores, since many tests wait for a poll or a time limit.
test: .venv/installed
	$(PYTEST) -m 'not real' -n $(shell expr $$(nproc 2>/dev/null || sysctl -n hw.ncpu) + 2)

# The tests that drive outside programs: agents, forges, a browser. Without `make tools` most of them skip.
test-real: .venv/installed
	$(PYTEST) -m real -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The measurements, beside the peers'. It needs npm, and takes a quarter of an hour.
bench: .venv/installed .tools/peers/toolong/installed
	npm install --silent --no-audit --no-fund --no-package-lock --prefix .tools/peers \
		@ai-hero/sandcastle@0.13.0 js-tiktoken@1.0.21
	cp benchmarks/*.mjs .tools/peers/
	$(BIN)/python -m benchmarks

bench-wide: .venv/installed
	$(BIN)/python -m benchmarks wide growth

# It needs an older Textual than ours, and so an environment of its own.
.tools/peers/toolong/installed: | $(UV)
	$(UV) venv -q --allow-existing $(@D)
	$(UV) pip install -q --python $(@D) --compile-bytecode toolong==1.5.0
	touch $@

# The README's picture, and the references of keys, commands and configuration. A test fails while one is out of date.
screenshot: .venv/installed
	$(BIN)/python -m tests.screens.manual
	$(BIN)/python -m tests.docs.reference

# The real programs that `test-real` drives.
tools:
	mkdir -p .tools && cp tests/support/tools.json .tools/package.json
	npm install --silent --no-audit --no-fund --no-package-lock --prefix .tools
	@if command -v micromamba >/dev/null; then $(MAKE) .tools/conda/installed; \
	else echo "micromamba is not installed, so the tests of the forges will skip"; fi

.tools/conda/installed: tests/support/forges.txt
	micromamba create -q -y -p $(CURDIR)/.tools/conda -c conda-forge -f $<
	touch $@

pin: | $(UV)
	$(UV) pip compile -q --universal --python-version 3.15 --no-header --no-annotate \
		--group dev pyproject.toml -o requirements-dev.txt

.venv/installed: pyproject.toml requirements-dev.txt | $(UV)
	$(UV) venv -q --allow-existing .venv
	$(UV) pip install -q --python .venv --compile-bytecode -r requirements-dev.txt -e .
	touch $@

.tools/uv/bin/uv:
	python3 -m pip install -q --target .tools/uv uv || \
		{ python3 -m venv .tools/uv && .tools/uv/bin/pip install -q uv; }
