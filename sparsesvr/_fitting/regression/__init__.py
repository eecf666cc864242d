"""The adaptive ridge, under either loss."""
