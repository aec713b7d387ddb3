PYTHON ?= python3
BIN := .venv/bin
# The default build of torch for Linux brings gigabytes of CUDA libraries.
CPU_TORCH ?= torch==2.13.0+cpu --extra-index-url https://download.pytorch.org/whl/cpu
KERNELS := $(wildcard $(addprefix spacy_crfae/kernels/,*.pyx *.pxi *.h))
READY = $(shell find pipelines/$(1)/$(1) -type f -not -name '*.pyc')
# The CUDA version for the first NVIDIA card, or nothing if torch could not use it. CUDA 13 needs
# driver 580 and a card of compute capability 7.5. `make run CUDA=` keeps to the CPU.
CUDA := $(shell nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null \
	| awk -F, 'NR == 1 && $$1 + 0 >= 525 && $$2 + 0 >= 7 { print ($$1 + 0 >= 580 && $$2 + 0 >= 7.5 ? 13 : 12) }')
INSTALLED := .venv/.installed$(CUDA)
IS_PYTHON_3_10 = $(findstring Python 3.10.,$(shell $(BIN)/python --version))
EXTRAS = parquet project stores $(if $(IS_PYTHON_3_10),,ray test transformers) $(CUDA:%=cuda%)
# Otherwise an encoder's idle threads spin, which on a busy machine costs many times the work.
export OMP_WAIT_POLICY ?= PASSIVE

.PHONY: run test check-gpu check-install install install-tests wheels

# For example: make run VARS="--vars.corpus wnut17 --vars.config sac"
run: install
	@echo "The ready pipeline, en_crfae_core:"
	@$(BIN)/python scripts/show_entities.py en_crfae_core
	$(BIN)/spacy project run all . $(if $(CUDA),--vars.gpu 0) $(VARS)

test: install-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(if $(CUDA),--require-gpu)

check-gpu: install-tests
	$(BIN)/pytest -m gpu --require-gpu
	$(BIN)/python scripts/check_gpu.py

wheels: install
	$(BIN)/python scripts/build_wheels.py

check-install: install
	$(BIN)/python scripts/check_install.py

install: $(INSTALLED) .venv/.en_crfae_core

install-tests: install .venv/.de_crfae_core
	$(if $(IS_PYTHON_3_10),$(error The tests need Python 3.11 or later. Delete .venv, and add PYTHON=python3.11))

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.10 or later is needed: make PYTHON=python3.11" * (sys.version_info < (3, 10)) or None)'
	@$(PYTHON) -c 'import platform as p, sys; sys.exit("Intel Macs have no torch, so they cannot train. To predict: pip install . ./pipelines/en_crfae_core" * ((p.system(), p.machine()) == ("Darwin", "x86_64")) or None)'
	$(PYTHON) -m venv .venv
ifeq ($(CUDA),)
	$(BIN)/pip install --no-deps --retries 1 --timeout 20 $(CPU_TORCH) \
		|| echo "Found no separate CPU build of torch, so the default one is used."
endif
	touch $@

$(INSTALLED): .venv/.created pyproject.toml setup.py $(KERNELS)
ifneq ($(CUDA),)
	if $(BIN)/pip freeze | grep -q '^torch==.*+cpu'; then $(BIN)/pip uninstall --yes torch; fi
endif
	$(BIN)/pip install --editable ".[$$(echo $(EXTRAS) | tr ' ' ,)]"
	$(BIN)/python scripts/install_english.py en_core_web_sm-3.8.0
	touch $@

.venv/.en_crfae_core: $(call READY,en_crfae_core)
.venv/.de_crfae_core: $(call READY,de_crfae_core)
.venv/.en_crfae_core .venv/.de_crfae_core: .venv/.%: $(INSTALLED)
	rm -rf pipelines/$*/build  # or an earlier version's weights would be installed too
	$(BIN)/pip install --no-deps ./pipelines/$*
	touch $@
