"""Lower case and case folding."""
cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordtally._native.core.bits cimport is_ascii, load, store
from wordtally._native.core.memory cimport Buffer, reserve
from wordtally._native.tokenize.repair cimport normalized
from wordtally._native.tokenize.segment cimport END_OF_TOKEN, emit_text
from wordtally._native.tokenize.unicode cimport COMPATIBLE, UNCLEAN, decode, encode, inspect

cdef extern from "Python.h" nogil:
    Py_UCS4 lower_case "Py_UNICODE_TOLOWER"(Py_UCS4)

cdef enum:
    DOTTED_CAPITAL_I = 0x130  # its lower case is two characters
    DOTLESS_I = 0x131
    CAPITAL_SIGMA = 0x3A3  # its lower case depends on its place in the word


@cython.final
cdef class Casing:
    """str.lower, or if `fold` str.casefold, and then the normal `form`.

    If `turkic`, I becomes ı and İ becomes i.
    """

    def __cinit__(self, *, bint fold, bint turkic, str form):
        self.fold, self.turkic, self.form = fold, turkic, form
        self.unstable = UNCLEAN | (COMPATIBLE if form == "NFKC" else 0)

    cpdef str apply(self, str text):
        if self.turkic:
            text = text.replace("I\u0307", "i").replace("İ", "i").replace("I", "ı")
        return normalized(text.casefold() if self.fold else text.lower(), self.form)

    cdef int emit(self, const uint8_t* token, size_t size, Buffer out) except -1 nogil:
        if not self.turkic and is_ascii(token, size):
            return emit_ascii(token, size, out)
        if self.fold or not emit_by_character(self, token, size, out):
            emit_slowly(self, token, size, out)
        return 0


cdef inline int emit_ascii(const uint8_t* token, size_t size, Buffer out) except -1 nogil:
    """Lower eight bytes at a time. Each sum sets a byte's top bit if it is past a bound."""
    cdef uint8_t* target = reserve(out, size + 1)
    cdef uint64_t word, capitals, ones = 0x0101010101010101u
    cdef size_t at = 0
    while at < size:
        word = load(token + at) & 0x7F * ones
        capitals = (word + (0x80 - 65) * ones) & ~(word + (0x80 - 91) * ones) & 0x80 * ones
        store(target + at, word | capitals >> 2)
        at += 8
    target[size] = END_OF_TOKEN
    out.size += size + (size > 0)
    return 0


cdef int emit_by_character(
    Casing self, const uint8_t* token, size_t size, Buffer out
) except -1 nogil:
    """Lower each character alone. False, and nothing emitted, where context matters."""
    cdef uint8_t* start = reserve(out, 2 * size + 1)
    cdef uint8_t* target = start
    cdef const uint8_t* end = token + size
    cdef uint32_t point
    while token < end:
        point = decode(&token)
        if point == DOTTED_CAPITAL_I or point == CAPITAL_SIGMA:
            return False
        if point == b"I" and self.turkic:
            target = encode(target, DOTLESS_I)
        else:
            target = encode(target, lower_case(point))
    if inspect(start, target - start) & self.unstable:
        return False
    target[0] = END_OF_TOKEN
    out.size += target - start + (size > 0)
    return True


# A function that mentions the GIL takes it on every call, so this one is kept apart.
cdef int emit_slowly(Casing self, const uint8_t* token, size_t size, Buffer out) except -1 with gil:
    return emit_text(out, self.apply(token[:size].decode()))
