"""The formulas that turn columns of counts into other measures."""
from libc.math cimport log, log2, log10

from wordtally._native.core.columns cimport Numbers


def per_million(Numbers counts not None, double tokens):
    cdef Numbers rates = Numbers(counts.rows, True)
    cdef Py_ssize_t i
    for i in range(counts.rows):
        (<double*>rates.values)[i] = counts.values[i] * 1e6 / tokens if tokens else 0
    return rates


def tfidf_weights(Numbers counts not None, Numbers frequencies not None, double total, str scheme):
    """The weights before any normalization, for words in `frequencies` of `total` documents."""
    cdef Numbers weights = Numbers(min(counts.rows, frequencies.rows), True)
    cdef double* out = <double*>weights.values
    cdef double count, documents
    cdef bint smooth = scheme == "sklearn"
    cdef Py_ssize_t i
    for i in range(weights.rows):
        count, documents = counts.values[i], frequencies.values[i]
        if smooth:
            out[i] = count * (log((1 + total) / (1 + documents)) + 1)
        elif count > 0 and documents > 0:
            out[i] = (1 + log10(count)) * log10(1 + total / documents)
        else:
            out[i] = 0
    return weights


def keyness(Numbers in_a not None, Numbers in_b not None, double total_a, double total_b):
    """(log-likelihood, log ratio). The first is never negative, so its bits order as integers."""
    cdef Py_ssize_t rows = min(in_a.rows, in_b.rows)
    cdef Numbers likelihoods = Numbers(rows, True), ratios = Numbers(rows, True)
    cdef double a, b, rate, terms
    cdef Py_ssize_t i
    for i in range(rows):
        a, b = in_a.values[i], in_b.values[i]
        rate = (a + b) / (total_a + total_b)
        terms = a * log(a / (total_a * rate)) if a > 0 else 0
        terms += b * log(b / (total_b * rate)) if b > 0 else 0
        (<double*>likelihoods.values)[i] = 2 * terms if terms > 0 else 0
        (<double*>ratios.values)[i] = log2(
            ((a if a > 0 else 0.5) / total_a) / ((b if b > 0 else 0.5) / total_b)
        )
    return likelihoods, ratios
