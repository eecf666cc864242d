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
  - polars
  - pyarrow
  - pytest
  - pytest-xdist
  - r-lintr
  - r-testthat
  - ruff
  - pip
  - pip:
      - abess
      - rehline
      - --editable .
