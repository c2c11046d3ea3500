PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint methods bench record parity parity-page docs vignettes

demo: .venv/installed
	$(BIN)/tidyval demo

test: .venv/with-r
	$(BIN)/python -m pytest -q -n 2 --dist loadfile --require-r

lint: .venv/with-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

methods: .venv/with-tools
	$(BIN)/python tools/write_methods.py
	$(BIN)/python tools/write_stored_names.py
	$(BIN)/python tools/write_differences.py
	$(BIN)/python tools/write_engine_lists.py
	$(BIN)/ruff check -q --fix tidyval/verbs/method_lists.pyi

bench: .venv/with-r
	$(BIN)/python -m benchmarks

record: .venv/with-r
	PATH="$(CURDIR)/$(BIN):$$PATH" r/record.sh

docs: .venv/with-docs
	$(BIN)/mkdocs build
	@echo "Open site/index.html, or for the search box: $(BIN)/python -m http.server -b 127.0.0.1 -d site"

vignettes: .venv/with-r
	$(BIN)/python -m pytest -q tests/test_vignettes.py --refresh-vignettes --r-answers=missing --r-prune

parity: .venv/with-r
	TIDYVAL_PIPELINES=2000 $(BIN)/python -m pytest -q --require-r tests/differential/test_random.py
	$(BIN)/python -m tools.parity

parity-page: .venv/with-r
	$(BIN)/python -m pytest -q -n 2 --dist loadfile -p tools.parity.ran -m "not requires_r" \
		--ignore tests/test_parity_page.py
	$(BIN)/python -m tools.parity

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/with-docs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[docs]'
	touch $@ .venv/installed

.venv/with-tools: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@ .venv/installed

.venv/with-r: .venv/with-tools r/environment.yml r/test-packages.txt
	$(BIN)/tidyval r install $$(cat r/test-packages.txt)
	touch $@
