# The contributors' tools, which `make` adds to environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The book
  - jupyter-book>=1.0.4,<2
  - mathjax=3
  - numpydoc>=1.8
  # Packaging
  - python-build
  - rattler-build
  # Tests, and the solvers that they and the book compare with
  - clarabel
  - cvxpy
  - distributed
  - ecos
  - hypothesis
  - mypy
  - pandas-stubs
  - pandoc
  - polars
  - pyarrow
  - pytest
  - pytest-xdist
  - qpdf
  - r-bit64
  - r-broom
  - r-caret
  - r-ggplot2
  - r-glmnet
  - r-knitr
  - r-lintr
  - r-matrix
  - r-parsnip
  - r-rmarkdown
  - r-testthat
  - ruff
  - pip
  - pip:
      - abess
      - rehline
      - --editable .
