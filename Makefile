PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint bench gallery

demo: $(VENV)/.installed  ## Draw spectre.svg
	$(BIN)/tilery patch spectre --size 60x40 --seed 1 -o spectre.svg

test: $(VENV)/.installed-dev  ## Run the tests, and every example in the docs
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadscope $(ARGS)

lint: $(VENV)/.installed-dev  ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev  ## Time everything, and rewrite docs/speed.md; ARGS=--long for the slow jobs
	$(BIN)/pip install -q -r benchmarks/peers.txt
	$(BIN)/python benchmarks/run.py $(ARGS)

gallery: $(VENV)/.installed-dev  ## Redraw the README's pictures, and rewrite docs/api.md
	$(BIN)/python tools/gallery.py
	$(BIN)/python tools/reference.py > docs/api.md

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@ $(VENV)/.installed
