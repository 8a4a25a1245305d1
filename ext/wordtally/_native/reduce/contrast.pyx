"""The formulas that set one column of counts against another."""
from libc.math cimport log, log2
from libc.stdint cimport uint64_t

from wordtally._native.core.columns cimport Numbers


def difference(Numbers a not None, Numbers b not None):
    """Return a - b for each row."""
    if a.rows != b.rows:
        raise ValueError("the columns do not fit together")
    cdef Numbers result = Numbers(a.rows)
    cdef Py_ssize_t i
    for i in range(a.rows):
        result.values[i] = <uint64_t>a.values[i] - <uint64_t>b.values[i]
    return result


def keyness(Numbers in_a not None, Numbers in_b not None, Numbers sizes_a not None, double size):
    """Return the log-likelihood and the log ratio of each row.

    The two sides together have `size` tokens, of which `sizes_a` says how many are in the first.
    A log-likelihood is never negative, so its bits order as integers do.
    """
    if not in_a.rows == in_b.rows == sizes_a.rows:
        raise ValueError("the columns do not fit together")
    cdef Numbers likelihoods = Numbers(in_a.rows, True), ratios = Numbers(in_a.rows, True)
    cdef double a, b, size_a, size_b, rate, terms
    cdef Py_ssize_t i
    for i in range(in_a.rows):
        a, b, size_a = in_a.values[i], in_b.values[i], sizes_a.values[i]
        size_b, rate = size - size_a, (a + b) / size
        terms = a * log(a / (size_a * rate)) if a > 0 else 0
        terms += b * log(b / (size_b * rate)) if b > 0 else 0
        (<double*>likelihoods.values)[i] = 2 * terms if terms > 0 else 0
        (<double*>ratios.values)[i] = log2(
            ((a if a > 0 else 0.5) / size_a) / ((b if b > 0 else 0.5) / size_b)
        )
    return likelihoods, ratios
