# All that a user needs. The contributors' tools are in environment-dev.yml.
name: sparsesvr
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - joblib>=1.4
  - llvmlite>=0.43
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
  - r-codetools
  - r-reticulate
  - rpy2>=3.6
  - pip
  - pip:
      - .
