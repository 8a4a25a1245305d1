"""The formulas that turn columns of counts into other measures."""
from libc.math cimport log, log2, log10, sqrt

from wordtally._native.core.columns cimport Numbers


def per_million(Numbers counts not None, Numbers running not None):
    """Each count for a million of the running words beside it."""
    cdef Numbers rates = Numbers(min(counts.rows, running.rows), True)
    cdef double base
    cdef Py_ssize_t i
    for i in range(rates.rows):
        base = running.values[i]
        (<double*>rates.values)[i] = counts.values[i] * 1e6 / base if base else 0
    return rates


def normalized(Numbers weights not None, Numbers norms):
    """Each weight over the norm beside it, if any. Both hold the bits of doubles."""
    if norms is not None and norms.rows != weights.rows:
        raise ValueError("the columns do not fit together")
    cdef Numbers scaled = Numbers(weights.rows, True)
    cdef double norm
    cdef Py_ssize_t i
    for i in range(scaled.rows):
        norm = 1 if norms is None else (<double*>norms.values)[i]
        (<double*>scaled.values)[i] = (<double*>weights.values)[i] / norm if norm else 0
    return scaled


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


cdef inline bint repeats(Numbers counts, Numbers in_a, Numbers in_b, Py_ssize_t i) noexcept:
    """Whether a pair has the counts of the one before it, as most have once they are ranked."""
    return (
        in_b.values[i] == in_b.values[i - 1]
        and in_a.values[i] == in_a.values[i - 1]
        and counts.values[i] == counts.values[i - 1]
    )


cdef inline double likelihood_term(double observed, double expected) noexcept:
    return observed * log(observed / expected) if observed > 0 and expected > 0 else 0


def pair_likelihoods(
    Numbers counts not None, Numbers in_a not None, Numbers in_b not None,
    Numbers running not None, double window,
):
    """Dunning's log-likelihood of each pair. It is never negative, so its bits order as integers.

    As in NLTK, a pair's count is divided by the window, so that it compares with a word's count.
    """
    cdef Py_ssize_t i, rows = min(counts.rows, in_a.rows, in_b.rows, running.rows)
    cdef Numbers likelihoods = Numbers(rows, True)
    cdef double both, a, b, total, only_a, only_b, neither, terms
    for i in range(rows):
        if i and repeats(counts, in_a, in_b, i) and running.values[i] == running.values[i - 1]:
            likelihoods.values[i] = likelihoods.values[i - 1]
            continue
        both, total = counts.values[i] / window, running.values[i]
        a, b = in_a.values[i], in_b.values[i]
        only_a, only_b = a - both, b - both
        neither = total - both - only_b - only_a
        terms = likelihood_term(both, (both + only_b) * (both + only_a) / total)
        terms += likelihood_term(only_b, (only_b + both) * (only_b + neither) / total)
        terms += likelihood_term(only_a, (only_a + neither) * (only_a + both) / total)
        terms += likelihood_term(neither, (neither + only_a) * (neither + only_b) / total)
        (<double*>likelihoods.values)[i] = 2 * terms if terms > 0 else 0
    return likelihoods


def pair_scores(
    Numbers counts not None, Numbers in_a not None, Numbers in_b not None,
    Numbers running not None, double window,
):
    """(pointwise mutual information, log Dice, t-score) of each pair."""
    cdef Py_ssize_t i, rows = min(counts.rows, in_a.rows, in_b.rows, running.rows)
    cdef Numbers pmi = Numbers(rows, True), dice = Numbers(rows, True), t = Numbers(rows, True)
    cdef double both, a, b, total
    for i in range(rows):
        if i and repeats(counts, in_a, in_b, i) and running.values[i] == running.values[i - 1]:
            pmi.values[i], dice.values[i] = pmi.values[i - 1], dice.values[i - 1]
            t.values[i] = t.values[i - 1]
            continue
        both, total = counts.values[i] / window, running.values[i]
        a, b = in_a.values[i], in_b.values[i]
        (<double*>pmi.values)[i] = log2(both * total / (a * b))
        (<double*>dice.values)[i] = 14 + log2(2 * <double>counts.values[i] / (a + b))
        (<double*>t.values)[i] = (both - a * b / total) / sqrt(both)
    return pmi, dice, t
