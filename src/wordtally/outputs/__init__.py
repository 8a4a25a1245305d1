"""One writer for each format, and the files that they write to."""
