name: sparsesvr
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - joblib>=1.4
  - matplotlib-base>=3.8
  - narwhals>=2.0
  - numba>=0.60
  - numpy>=1.26
  - pandas>=2.2.1
  - platformdirs>=2.5
  - pooch>=1.8
  - scikit-learn>=1.6
  - scipy>=1.14
  - statsmodels>=0.14.1
  - threadpoolctl>=3.2
  - tqdm>=4.66
  # R
  - r-base
  - r-e1071
  - r-kernlab
  - r-reticulate
  - rpy2>=3.6
  # The book
  - jupyter-book>=1.0.4,<2
  - mathjax=3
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
  - python-build
  - r-lintr
  - r-testthat
  - ruff
  - pip
  - pip:
      - abess
      - rehline
      - --editable .
