"""Whole jobs, from inputs to a finished output. The library and the commands both call these."""
