"""Numerical methods: arrays in, an immutable record with a status out. NumPy and SciPy only."""
