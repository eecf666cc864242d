# Peers and data that only the benchmarks use, which `make benchmarks` adds to .venv.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-islr
  - r-mass
  - r-modeldata
  - r-robustbase
  - r-robusthd
