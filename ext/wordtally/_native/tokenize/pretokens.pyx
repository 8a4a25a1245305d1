"""The pre-tokens of tiktoken's three patterns, found without a regular-expression engine.

Each class follows the alternatives of its pattern (see tokens/pretokens.py) in their order.
A chunk ends in a blank only where its document does, or after a line end.
"""
cimport cython
from libc.stdint cimport SIZE_MAX, uint8_t, uint32_t

from wordtally._native.core.memory cimport Buffer
from wordtally._native.tokenize.segment cimport Segmenter, emit
from wordtally._native.tokenize.unicode cimport LOWER, MARK, NUMERAL, PROPERTIES, UNCASED, UPPER
from wordtally._native.tokenize.unicode cimport WHITE_SPACE, decode

ctypedef const uint8_t* Place

cdef enum:
    ANY_LETTER = UPPER | LOWER | UNCASED
    NOT_SYMBOL = ANY_LETTER | NUMERAL | WHITE_SPACE
    WORD_HEAD = UPPER | UNCASED | MARK  # o200k's words are any of these, and then
    WORD_TAIL = LOWER | UNCASED | MARK  # any of these


cdef inline uint32_t kind_at(Place at) noexcept nogil:
    return PROPERTIES[decode(&at)]


cdef inline Place skip(
    Place at, Place end, uint32_t kinds, bint wanted=True, size_t most=SIZE_MAX
) noexcept nogil:
    """Pass the characters that are of these kinds or, unless `wanted`, those that are not."""
    cdef Place following = at
    while at < end and most and (PROPERTIES[decode(&following)] & kinds != 0) == wanted:
        at, most = following, most - 1
    return at


cdef inline bint is_line_end(uint8_t byte) noexcept nogil:
    return byte == b"\n" or byte == b"\r"


cdef inline Place skip_contraction(Place at, Place end, bint any_case) noexcept nogil:
    """Pass 's, 'd, 'm, 't, 'll, 've or 're, if one is here."""
    if end - at < 2 or at[0] != b"'":
        return at
    cdef uint8_t fold = 32 * any_case
    cdef uint8_t first = at[1] | fold, second = at[2] | fold
    if first in b"sdmt":
        return at + 2
    if end - at < 3:
        return at
    if first == b"l" and second == b"l" or first in b"vr" and second == b"e":
        return at + 3
    return at + 3 if any_case and at[1] == 0xC5 and at[2] == 0xBF else at  # the long s


cdef inline Place skip_symbols(Place at, Place end) noexcept nogil:
    """Pass a run of symbols and the space before it, if such a run is here."""
    cdef Place start = at + (at[0] == b" ")
    cdef Place stop = skip(start, end, NOT_SYMBOL, False)
    return stop if stop > start else at


cdef inline Place skip_digits_or_symbols(
    Place at, Place end, uint32_t kind, bint slashes
) noexcept nogil:
    """Pass up to three numerals; or symbols, with any line ends or `slashes` after them."""
    if kind & NUMERAL:
        return skip(at, end, NUMERAL, True, 3)
    cdef Place stop = skip_symbols(at, end)
    while at < stop < end and (is_line_end(stop[0]) or slashes and stop[0] == b"/"):
        stop += 1
    return stop


cdef inline Place skip_prefix(Place at, uint32_t kind) noexcept nogil:
    """Pass the one character that may lead a word: no letter, numeral or line end."""
    if not kind & (ANY_LETTER | NUMERAL) and not is_line_end(at[0]):
        decode(&at)
    return at


cdef inline Place through_last_line_end(Place at, Place stop) noexcept nogil:
    while stop > at and not is_line_end((stop - 1)[0]):
        stop -= 1
    return stop


cdef inline Place but_last_blank(Place at, Place stop, Place end) noexcept nogil:
    """Where a run of blanks ends if it leaves the last of several to the text that follows."""
    cdef Place last = stop - 1
    while last[0] & 0xC0 == 0x80:
        last -= 1
    return stop if stop == end or last == at else last


cdef inline Place skip_cased_word(Place at, Place end) noexcept nogil:
    """Pass any WORD_HEAD characters and at least one WORD_TAIL, which may be among them."""
    cdef Place following = at
    cdef Place longest = at
    cdef uint32_t kind
    while at < end:
        kind = PROPERTIES[decode(&following)]
        if not kind & WORD_HEAD:
            return skip(at, end, WORD_TAIL) if kind & WORD_TAIL else longest
        at = following
        if kind & WORD_TAIL:
            longest = at
    return longest


cdef class PreTokens(Segmenter):
    """Cuts a chunk into pieces that together are all of it."""

    cdef Place token_end(self, Place at, Place end) noexcept nogil:
        return end

    cdef int cut(self, Place text, Place end, uint32_t properties, Buffer out) except -1 nogil:
        cdef Place stop
        while text < end:
            stop = self.token_end(text, end)
            emit(out, text, stop - text)
            text = stop
        return 0


@cython.final
cdef class Gpt2(PreTokens):
    cdef Place token_end(self, Place at, Place end) noexcept nogil:
        cdef Place stop = skip_contraction(at, end, False)
        if stop > at:
            return stop
        cdef Place start = at + (at[0] == b" " and at + 1 < end)
        cdef uint32_t kind = kind_at(start)
        if kind & ANY_LETTER:
            return skip(start, end, ANY_LETTER)
        if kind & NUMERAL:
            return skip(start, end, NUMERAL)
        if not kind & WHITE_SPACE:
            return skip_symbols(at, end)
        return but_last_blank(at, skip(at, end, WHITE_SPACE), end)


@cython.final
cdef class Cl100k(PreTokens):
    cdef Place token_end(self, Place at, Place end) noexcept nogil:
        cdef Place stop = skip_contraction(at, end, True)
        if stop > at:
            return stop
        cdef uint32_t kind = kind_at(at)
        cdef Place start = skip_prefix(at, kind)
        stop = skip(start, end, ANY_LETTER)
        if stop > start:
            return stop
        stop = skip_digits_or_symbols(at, end, kind, False)
        if stop > at:
            return stop
        stop = skip(at, end, WHITE_SPACE)
        start = stop if stop == end else through_last_line_end(at, stop)
        return start if start > at else but_last_blank(at, stop, end)


@cython.final
cdef class O200k(PreTokens):
    cdef Place token_end(self, Place at, Place end) noexcept nogil:
        cdef uint32_t kind = kind_at(at)
        cdef Place start = skip_prefix(at, kind)
        cdef Place stop = skip_cased_word(start, end)
        if stop > start or kind & MARK:  # a mark that leads no word is a word itself
            return skip_contraction(stop, end, True)
        stop = skip(start, end, WORD_HEAD)
        if stop > start:
            return skip_contraction(stop, end, True)
        stop = skip_digits_or_symbols(at, end, kind, True)
        if stop > at:
            return stop
        stop = skip(at, end, WHITE_SPACE)
        start = through_last_line_end(at, stop)
        return start if start > at else but_last_blank(at, stop, end)
