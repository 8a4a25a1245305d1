"""Rows as the blocks of a run, or as lines of text."""
