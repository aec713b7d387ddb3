PYTHON ?= python3
BIN := .venv/bin
# The default build of torch for Linux brings gigabytes of CUDA libraries.
CPU_TORCH ?= torch==2.13.0+cpu --extra-index-url https://download.pytorch.org/whl/cpu
KERNELS := $(wildcard $(addprefix spacy_crfae/kernels/,*.pyx *.pxi *.h))
READY := $(shell find pipelines/en_crfae_core/en_crfae_core -type f -not -name '*.pyc')

.PHONY: run test check-install install wheels

# For example: make run VARS="--vars.corpus wnut17 --vars.config sac"
run: install
	@echo "The ready pipeline, en_crfae_core:"
	@$(BIN)/python scripts/show_entities.py en_crfae_core
	$(BIN)/spacy project run all . $(VARS)

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

wheels: install
	$(BIN)/python scripts/build_wheels.py

check-install: install
	$(BIN)/python scripts/check_install.py

install: .venv/.installed .venv/.ready

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.10 or later is needed: make PYTHON=python3.11" * (sys.version_info < (3, 10)) or None)'
	$(PYTHON) -m venv .venv
	nvidia-smi >/dev/null 2>&1 || $(BIN)/pip install --no-deps --retries 1 --timeout 20 $(CPU_TORCH) \
		|| echo "Found no separate CPU build of torch, so the default one is used."
	touch $@

.venv/.installed: .venv/.created pyproject.toml setup.py $(KERNELS)
	$(BIN)/pip install --editable ".[parquet,project,ray,stores,test,transformers]"
	$(BIN)/python scripts/install_english.py en_core_web_sm-3.8.0
	touch $@

.venv/.ready: .venv/.installed $(READY)
	$(BIN)/pip install --no-deps ./pipelines/en_crfae_core
	touch $@
