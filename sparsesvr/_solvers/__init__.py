"""Numerical methods: arrays in, an immutable record with a status out."""
