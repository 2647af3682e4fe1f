PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
RUNNABLE := $(VENV)/.runnable
READY := $(VENV)/.ready
# pip would byte-compile on one core, and every package's own tests too.
INSTALL := $(BIN)/python -m pip install --no-compile
# As in pip, a file that does not compile is no error.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x /tests/ $(VENV)/lib || true

.PHONY: run test lint accuracy bench demo results

run: $(RUNNABLE)
	$(BIN)/ipdf app $(ARGS)

# A later option wins: ARGS="-m ''" adds the slow tests, and ARGS=-n0 uses one process.
test: $(READY)
	$(BIN)/python -m pytest -n logical --dist worksteal -m "not slow" $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

accuracy: $(RUNNABLE)
	$(BIN)/python -m benchmarks.accuracy "$(IPDF_REFERENCE_DATA)/librispeech/manifest.csv"

bench: $(READY) .venv-bob/.ready
	$(BIN)/python -m benchmarks.peers .venv-bob/bin/python $(WORKSPACE)
	$(BIN)/python -m benchmarks.error_rates
	$(BIN)/ipdf timing --paper-size

demo: $(READY)
	$(BIN)/python -m ipdf_core.cli.rebuild_demo "$(IPDF_REFERENCE_DATA)/librispeech/manifest.csv"
	$(BIN)/python -m benchmarks.ratios "$(IPDF_REFERENCE_DATA)" --write
	$(MAKE) results

results: $(RUNNABLE)
	$(BIN)/python -m ipdf_core.cli.rebuild_results

# Only what the product needs, at the pinned versions.
$(RUNNABLE): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --constraint requirements.txt -e .
	$(COMPILE)
	touch $@

# The extras and the test tools too.
$(READY): $(RUNNABLE)
	$(INSTALL) -r requirements.txt
	$(COMPILE)
	touch $@

# bob.learn.em needs an older scikit-learn, so it gets an environment of its own.
.venv-bob/.ready: benchmarks/requirements-bob.txt
	$(PYTHON) -m venv .venv-bob
	.venv-bob/bin/python -m pip install -r $<
	touch $@
