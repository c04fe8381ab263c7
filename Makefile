PYTHON ?= python3
BIN := .venv/bin
BLENDER := .venv/blender

.PHONY: demo test lint benchmark model

demo: .venv/core
	$(BIN)/gesticulate demo

# Tests that need Node.js, Chromium or Blender are skipped, and listed, where those are missing.
test: lint web/node_modules $(BLENDER)/program
	GESTICULATE_BLENDER="$${GESTICULATE_BLENDER:-$$(cat $(BLENDER)/program)}" OMP_NUM_THREADS=1 \
		$(BIN)/pytest -rs --numprocesses 2 --dist loadfile --no-loadscope-reorder --durations 10

lint: .venv/development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/development
	$(BIN)/python benchmarks/speed.py

# Retrains the shipped model, as build/compact-matching. docs/model-card.md says what DATA holds.
model: .venv/development
	$(BIN)/python scripts/train_compact.py "$(DATA)" -o build

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/development: .venv/core constraints.txt
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[train,hub,live,meshopt,report]" --group dev
	touch $@

web/node_modules: web/package-lock.json
	if command -v npm; then npm ci --prefix web --no-audit --no-fund && touch $@; fi

$(BLENDER)/program: | .venv/core
	mkdir -p $(BLENDER)
	scripts/install_blender.sh $(BLENDER) > $@ || echo "Blender's module did not install"
