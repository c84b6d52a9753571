PYTHON ?= python3
BIN := .venv/bin
PARAGRAPH := "Ion Creangă a fost un scriitor român. S-a născut în 1837 la Humulești. \
	Orașul Târgu Neamț se află în județul Neamț. Mihai Eminescu nu s-a născut la Iași."

.PHONY: install demo lint test bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[all,dev]"
	touch $@

demo: install
	$(BIN)/rored build sample --out out/sample
	$(BIN)/rored stats out/sample
	$(BIN)/rored extract --format table --text $(PARAGRAPH)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

bench: install
	$(BIN)/python -m benchmarks $(ONLY)
