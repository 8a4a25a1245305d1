"""The library's functions. Their keywords are the command line's options."""
