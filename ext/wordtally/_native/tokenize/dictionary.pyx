"""Cuts the scripts that have no spaces, with ICU. It is loaded when such text first comes."""
cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcmp

from wordtally._native.core.memory cimport Buffer, append

# A breaker finds its dictionary by the script of a run's first character, or else among those that
# it has used. The length mark ー has no script, so without this line its cuts would depend on the
# text before it.
cdef bytes PRIMER = "ああ\n".encode()
cdef object WordBreaker = None


cdef breaker(const uint8_t* text, size_t size):
    """Return an iterator of the segments of `text`."""
    global WordBreaker
    if WordBreaker is None:
        from icu4py.breakers import WordBreaker
    segments = iter(WordBreaker(PRIMER + text[:size], ""))
    while next(segments) != "\n":
        pass
    return segments


@cython.final
cdef class Dictionary:
    def __cinit__(self):
        self.queued = Buffer()

    cdef int queue(self, const uint8_t* piece, size_t size) except -1 nogil:
        if self.done:
            self.queued.size = self.done = 0
        append(self.queued, piece, size)
        return append(self.queued, <const char*>b"\n", 1)

    cdef segments(self, const uint8_t* piece, size_t size):
        cdef const uint8_t* first = self.queued.data + self.done
        cdef bint fits = self.done + size < self.queued.size and first[size] == b"\n"
        if not fits or memcmp(first, piece, size):
            return breaker(piece, size)
        if not self.done:
            self.shared = breaker(first, self.queued.size)
        self.done += size + 1
        return self.shared
