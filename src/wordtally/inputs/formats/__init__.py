"""One module for each format. Its `FORMAT` is its class, and options/formats.py lists it."""
