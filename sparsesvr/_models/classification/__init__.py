"""The nonparallel-hyperplane classifiers."""
