"""Results beyond counts: matrices, keyness and plots."""
