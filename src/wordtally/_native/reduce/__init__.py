"""Sorting and merging runs, and deriving measures from their rows."""
