"""Kernel support vector regression, by its dual. The book's page on it has the derivation."""
