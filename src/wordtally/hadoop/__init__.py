"""Hadoop's word-count jobs, as settings of the one engine."""
