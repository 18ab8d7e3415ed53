PYTHON ?= python3
VENV ?= .venv
PINS = requirements.txt requirements-model.txt
export PATH := $(abspath $(VENV))/bin:$(CURDIR)/.tools/conda/bin:$(PATH)

.PHONY: demo test lint docs

demo: $(VENV)/product  ## Review the example pull request
	@python examples/demo.py

test: $(VENV)/development  ## Run the tests
	pytest -n auto --dist loadgroup

lint: $(VENV)/development  ## Check formatting, lint and types
	ruff format --check .
	ruff check .
	lint-imports --no-cache
	mypy

docs: $(VENV)/development  ## Write the pages and the schema that are generated from the code
	python scripts/generate_docs.py

$(VENV)/product: pyproject.toml $(PINS)
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet $(PINS:%=--constraint %) --editable .
	touch $@

$(VENV)/development: $(VENV)/product
	$(VENV)/bin/python -m pip install --quiet $(PINS:%=--constraint %) --editable '.[dev]'
	touch $@

# torchfix pins a libcst of its own, so the peers live apart.
$(VENV)/benchmarks: $(VENV)/product
	$(PYTHON) -m venv $(VENV)/peers
	$(VENV)/peers/bin/python -m pip install --quiet bandit==1.9.4 torchfix==0.7.0
	ln -sf ../peers/bin/bandit ../peers/bin/torchfix $(VENV)/bin/
	touch $@
