# Used from Cython only: see unicode.pxd.
