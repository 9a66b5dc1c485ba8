PYTHON ?= python3
BIN := .venv/bin
# The folder with histories.parquet, labels.csv and splits.csv, for the targets that need real trials.
COHORT ?= ../shared/data/registry

.PHONY: demo test format bench forecaster judge

demo: .venv/.installed
	$(BIN)/amendpp predict examples/draft_protocol.txt

test: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

format: .venv/.installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: .venv/.installed
	$(BIN)/python -m benchmarks $(COHORT)

judge: export AMENDPP_HOME = runs/judge
judge: .venv/.installed
	$(BIN)/amendpp import $(COHORT)/histories.parquet $(COHORT)/closed.parquet
	$(BIN)/amendpp train-judge --labels $(COHORT)/labels.csv --output amendpp/labels/default_judge.json

forecaster: export AMENDPP_HOME = runs/cohort
forecaster: .venv/.installed
	$(BIN)/amendpp import $(COHORT)/histories.parquet
	$(BIN)/amendpp label
	$(BIN)/amendpp build --labels $(COHORT)/labels.csv --splits $(COHORT)/splits.csv
	$(BIN)/amendpp train --refit --notes model_cards/cohort.md --output amendpp/risk/default_model
	cp amendpp/risk/default_model/README.md model_cards/amendment-risk.md

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
