"""Reading Arrow data: from Parquet, from Arrow's own files, and from a caller's columns.

These modules import pyarrow, so they are imported only where they are used.
"""
