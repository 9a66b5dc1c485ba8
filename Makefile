PYTHON ?= python3
BIN := .venv/bin
# For the targets that need real trials: see docs/development.md.
DATA ?= ../shared/data
COHORT := $(DATA)/registry
CHIA := $(DATA)/entities/chia_without_scope.zip
FOLDS := --folds $(DATA)/entities/chia_fold_assignments.json

.PHONY: demo test format bench ablation cohort forecaster judge tagger ten-folds space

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
	$(BIN)/python -m benchmarks $(DATA)

judge: export AMENDPP_HOME = runs/judge
judge: .venv/.installed
	$(BIN)/amendpp import $(COHORT)/histories.parquet $(COHORT)/closed.parquet
	$(BIN)/amendpp train-judge --labels $(COHORT)/labels.csv --output amendpp/labels/default_judge.json

cohort forecaster ablation: export AMENDPP_HOME = runs/cohort
cohort: .venv/.installed
	$(BIN)/amendpp import $(COHORT)/histories.parquet
	$(BIN)/amendpp label
	$(BIN)/amendpp build --labels $(COHORT)/labels.csv --splits $(COHORT)/splits.csv

ablation: cohort
	$(BIN)/python -m benchmarks.ablation $(DATA)

forecaster: cohort
	$(BIN)/amendpp train --refit --notes model_cards/cohort.md --output amendpp/risk/default_model
	cp amendpp/risk/default_model/README.md model_cards/amendment-risk.md

# `make runs/tagger/fold-2/config.json` trains and measures the first stage on another fold.
TAGGER := entities train $(CHIA) $(FOLDS) --encoder runs/tagger/encoder --recipe spans --half --notes model_cards/chia.md
STUDENT := $(TAGGER) --unlabelled $(COHORT)/singles.parquet --epochs 4 --learning-rate 2e-4
tagger: runs/tagger/fold-0/config.json
	$(BIN)/amendpp $(STUDENT) --teacher runs/tagger/fold-0 --output runs/tagger/student
	$(BIN)/amendpp $(STUDENT) --teacher runs/tagger/student --seed 1 --output amendpp/entities/default_model
	cp amendpp/entities/default_model/README.md model_cards/eligibility-ner.md

runs/tagger/fold-%/config.json: runs/tagger/encoder/config.json
	$(BIN)/amendpp $(TAGGER) --fold $* --learning-rate 2.5e-4 --output $(@D)

runs/tagger/encoder/config.json: | .venv/.installed
	$(BIN)/amendpp entities adapt $(COHORT)/singles.parquet --without $(CHIA) --output runs/tagger/encoder \
		--encoder sentence-transformers/all-MiniLM-L6-v2 --vocabulary-size 9000 --max-tokens 10000000 --learning-rate 6e-4

ten-folds: COMPARE := entities cross-validate $(CHIA) $(FOLDS) --output runs/ten-folds --batch-size 32
ten-folds: TINY := --encoder google/bert_uncased_L-2_H-128_A-2 --epochs 2 --learning-rate 1.5e-3
ten-folds: .venv/.installed
	$(BIN)/amendpp $(COMPARE) $(TINY)
	$(BIN)/amendpp $(COMPARE) $(TINY) --add $(DATA)/entities/leaf.zip
	$(BIN)/amendpp $(COMPARE) --encoder sentence-transformers/paraphrase-MiniLM-L3-v2 --epochs 1 --learning-rate 5e-4
	cp runs/ten-folds/tables.md docs/reproduction/entities.md

space:
	rm -rf build/space && mkdir -p build/space
	git archive HEAD amendpp | tar -x -C build/space
	cp examples/space/* build/space
	$(PYTHON) -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
		> build/space/requirements.txt

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
