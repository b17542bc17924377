PYTHON ?= python3
PAPERS ?= samples/papers
# The made-up results of the samples stay apart from those of real papers.
STORE ?= $(if $(filter samples/papers,$(PAPERS)),demo-store,kg-store)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test test-stores test-llm lint bench

# Status 1 means that some paper failed. The others still make a leaderboard.
demo: .venv/installed
	$(BIN)/kg build "$(PAPERS)" --store "$(STORE)" || test $$? -eq 1
	$(BIN)/kg leaderboard --store "$(STORE)"

# A file's tests stay together, as they share servers and trained models. With one thread each,
# the processes do not compete for cores.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n logical --maxprocesses 2 --dist loadfile

# Also on Apache Jena, and on the servers whose URLs are in STORES. It deletes our graphs there.
test-stores: .venv/installed-dev
	KG_TESTS_STORES="jena $(STORES)" $(BIN)/python -m pytest tests/loaders/stores/test_push.py \
		tests/queries/test_canned.py

# Against llama.cpp's `llama-server`, which must be on the PATH, with the chat model in the file GGUF.
test-llm: .venv/installed-dev
	KG_TESTS_GGUF="$(or $(GGUF),$(error name a model: make test-llm GGUF=FILE))" \
		$(BIN)/python -m pytest tests/extract/interpretation/language_model/real_server.py

lint: .venv/installed-dev
	.ci/lint

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	touch .venv/installed $@
