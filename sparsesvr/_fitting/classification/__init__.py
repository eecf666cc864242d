"""Two nonparallel planes for every pair of classes, under either loss."""
