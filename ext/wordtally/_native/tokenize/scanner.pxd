cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from wordtally._native.core.kernel cimport ByteSet
from wordtally._native.core.memory cimport Borrowed, Buffer

cdef enum:
    WINDOW = 16384  # bytes scanned at a time: their spans and keys stay in cache
    MAX_SPANS = (WINDOW >> 1) + 1
    MAX_RULES = 4

cdef struct Span:
    uint32_t start, end

# Lossless text is cut between any byte of `before` and a following byte of `after`.
cdef struct Rule:
    ByteSet before, after


# Finds the chunks of a padded text, one window at a time. They lie between blanks, which are
# dropped; or, if the scan is lossless, they tile the text:
#
#     between blanks    |Low|  |tide,|  |again|
#     lossless          |Low|  tide|,|  again|
@cython.final
cdef class Scanner:
    cdef readonly bint lossless
    cdef ByteSet blanks
    cdef Rule rules[MAX_RULES]
    cdef size_t rule_count
    cdef bint at_stops
    cdef const uint8_t* origin  # of the block whose documents end at `ends`
    cdef const int64_t* ends
    cdef size_t end_count, ends_passed

    cdef const uint8_t* text
    cdef size_t size, position
    cdef bint inside  # the last window ended within a chunk
    cdef uint32_t chunk_start  # of the lossless chunk that has not yet ended
    cdef size_t found
    cdef Span spans[MAX_SPANS + 64]

    # Make lossless chunks stop where documents do. This holds for any scan within that block.
    cdef void divide(self, const uint8_t* origin, const int64_t* ends, size_t n) noexcept nogil
    cdef void start(self, const uint8_t* text, size_t size) noexcept nogil
    cdef Borrowed start_on(self, data, size_t start, size_t end, Buffer spare)
    # Put the chunks that end in the next window in `spans`. False when no text is left.
    cdef bint advance(self) noexcept nogil
