"""Kernel support vector regression: e1071's default model."""
