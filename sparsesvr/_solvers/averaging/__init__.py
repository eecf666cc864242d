"""Averaging over sets of variables under a spike-and-slab prior. See the book's chapter on it."""
