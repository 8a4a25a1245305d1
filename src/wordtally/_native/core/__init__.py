"""Memory, columns and vector kernels, which every stage uses."""
