# Built by `make conda`, which also tries the result in a new environment.
context:
  version: "0.2.1"

package:
  name: sparsesvr
  version: ${{ version }}

source:
  path: ..
  filter:
    include: [sparsesvr/**, pyproject.toml, README.md, LICENSE]

build:
  noarch: python
  script: python -m pip install . --no-deps --no-build-isolation
  python:
    entry_points:
      - sparsesvr = sparsesvr._cli:main

requirements:
  host:
    - python 3.11.*
    - hatchling >=1.27
    - pip
  run:
    - python >=3.11
    - joblib >=1.4
    - llvmlite >=0.43
    - matplotlib-base >=3.8
    - narwhals >=2.0
    - numba >=0.60
    - numpy >=1.26
    - pandas >=2.2.1
    - platformdirs >=2.5
    - pooch >=1.8
    - scipy >=1.14
    - statsmodels >=0.14.1
    - threadpoolctl >=3.2
    - tqdm >=4.66
  run_constraints:
    - rpy2 >=3.6
    - scikit-learn >=1.6

about:
  summary: Variable selection that survives outliers, by sparse support vector machines
  license: BSD-3-Clause
  license_file: LICENSE
