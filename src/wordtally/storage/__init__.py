"""Where runs are kept, and their format."""
