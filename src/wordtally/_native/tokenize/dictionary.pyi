# Used from Cython only: see dictionary.pxd.
