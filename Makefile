# Every target sets up what it needs in .venv: a conda environment with R if a conda tool is
# present, and otherwise a virtual environment without R.
ENV := $(CURDIR)/.venv
# Without the final `true`, make takes a failed look-up for a missing shell and drops the output.
FOUND := $(shell command -v micromamba; command -v mamba; command -v conda; true)
CONDA ?= $(firstword $(FOUND) $(MAMBA_EXE) $(CONDA_EXE))
PYTHON ?= python3
IN_ENV := env -u R_HOME PATH="$(ENV)/bin:$$PATH"

ADD_TO_ENV := "$(CONDA)" env update --quiet --prefix "$(ENV)" --file

.PHONY: demo test lint book conda benchmarks

demo: .venv/ready
	@$(IN_ENV) sparsesvr fit sparsesvr/datasets/data/concrete.csv "strength ~ ."

test: .venv/ready
	$(IN_ENV) OPENBLAS_NUM_THREADS=1 pytest --numprocesses=auto --maxprocesses=4

lint: .venv/ready
	$(IN_ENV) ruff check
	$(IN_ENV) ruff format --check
	$(IN_ENV) mypy

book: .venv/book-ready
	$(IN_ENV) sparsesvr download || echo "Building the book without the sets that did not arrive."
	rm -rf book/_build
	$(IN_ENV) TQDM_DISABLE=1 jupyter-book build book --warningiserror --keep-going

ifneq ($(CONDA),)
conda: .venv/ready
	$(IN_ENV) bash .ci/conda.sh "$(CONDA)"
else
conda:
	$(error The conda package needs micromamba, mamba or conda)
endif

benchmarks: .venv/book-ready
ifneq ($(CONDA),)
	$(ADD_TO_ENV) benchmarks/environment.yml
endif
	$(IN_ENV) sparsesvr download
	for name in svr tuning workers release selection leverage kernel_svr backends nhsvm nhsvm_tuning classifier; do \
	  $(IN_ENV) python -m benchmarks.$$name > .venv/result.md || exit; \
	  tee benchmarks/results/$$name.md < .venv/result.md; \
	done

# A .venv that is not known to be ours may be the user's own.
.venv/ready: environment.yml environment-dev.yml pyproject.toml
	@if [ -e .venv ] && [ ! -f $@ ]; then mv -v .venv .venv.$$(date +%s); fi
	rm -rf .venv
ifneq ($(CONDA),)
	"$(CONDA)" env create --yes --quiet --prefix "$(ENV)" --file environment.yml
	$(ADD_TO_ENV) environment-dev.yml
	touch .venv/book-ready
else
	$(PYTHON) -m venv .venv
	$(IN_ENV) pip install --quiet --editable ".[test]"
endif
	touch $@

.venv/book-ready: | .venv/ready
	test -f $@ || $(IN_ENV) pip install --quiet --editable ".[book]"
	touch $@
