# Used from Cython only: see drain.pxd.
