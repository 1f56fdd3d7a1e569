PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Tests of the page often wait for it, so two cores have work for three.
WORKERS ?= 3

.PHONY: demo test lint bench docs gallery

demo: $(VENV)/.installed  ## Draw spectre.svg
	$(BIN)/tilery patch spectre --size 60x40 --seed 1 -o spectre.svg

test: $(VENV)/.installed-dev  ## Run the tests, and every example in the docs
	$(BIN)/python -m compileall -q -j 0 src  # once, and not in each process that the tests start
	$(BIN)/pytest -q -n $(WORKERS) --dist worksteal $(ARGS)

lint: $(VENV)/.installed-dev node_modules/.installed  ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

bench: $(VENV)/.installed-dev  ## Rewrite docs/speed.md; ARGS=--all or --long prints the other tables
	$(BIN)/pip install -q -r benchmarks/peers.txt
	$(BIN)/python benchmarks/run.py $(ARGS)

docs: $(VENV)/.installed-dev  ## Build the manual as a site with search, in build/site
	rm -rf build/manual && mkdir -p build/manual
	cp -r README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs examples build/manual
	PATH="$(abspath $(BIN)):$$PATH" zensical build --clean --strict

gallery: $(VENV)/.installed-dev  ## Redraw the README's pictures, and rewrite docs/catalogue.md
	$(BIN)/python tools/gallery.py
	$(BIN)/python tools/tile_sets.py
	$(BIN)/python tools/catalogue.py
	$(BIN)/python tools/screenshots.py

node_modules/.installed: package.json
	npm install --silent --ignore-scripts --no-audit --no-fund
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@ $(VENV)/.installed
