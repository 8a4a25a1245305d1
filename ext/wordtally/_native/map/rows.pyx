"""Refines rows that have been counted and merged already."""
from wordtally._native.core.columns cimport Numbers, Text
from wordtally._native.map.stream cimport TokenStream, keep_up
from wordtally._native.tokenize.refine cimport Refiner


def refine_rows(
    Refiner refiner not None, TokenStream stream not None, Text keys not None,
    Numbers counts not None,
):
    """Pass each key's count on to its tokens."""
    cdef Py_ssize_t i
    if keys.rows != counts.rows:
        raise ValueError("the columns do not fit together")
    # The GIL is kept, since a library is called for most rows.
    for i in range(keys.rows):
        refiner.foresee(keys.keys[i].data, keys.keys[i].size)
    for i in range(keys.rows):
        stream.weigh(counts.values[i])
        refiner.refine(keys.keys[i].data, keys.keys[i].size, stream.text)
        keep_up(stream)
