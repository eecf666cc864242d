"""Choosing among candidates: grids, folds, criteria, resampling and parallel runs."""
