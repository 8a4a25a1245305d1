from libc.stdint cimport uint8_t, uint32_t

from wordtally._native.core.bits cimport copy
from wordtally._native.core.memory cimport Buffer, reserve

# Tokens travel as text in which each is followed by END_OF_TOKEN, a byte that UTF-8 never holds.
cdef enum:
    END_OF_TOKEN = 0xFF
    EMPTY_TOKEN = 0xFE  # stands for the empty key, which only map_reduce can give
    # Placeholders: tokens of one byte that say where something was dropped. They are never counted.
    STOPPED = 0xFD  # a stop word
    UNKEPT = 0xFC  # a token that --keep drops
    PUNCTUATION = 0xFB  # one or more; it is no token of the text, and several may come in a row

cdef enum:
    # Requests, which travel among a chunk's properties.
    MARK_GAPS = 1 << 30  # emit PUNCTUATION for what lies between tokens
    FORESEE = 1 << 29  # emit nothing: the chunk will soon be cut, so its slow work may be queued


cdef class Segmenter:
    cdef readonly bint keeps_ascii  # an ASCII chunk is always one token
    cdef bint finds_punctuation  # it marks all punctuation itself, so a token's ends do not count
    cdef uint32_t slow  # the properties of a chunk that is slow to cut
    # Append the tokens of a valid, padded chunk. `properties` is what inspect() found in it.
    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil


cdef class Spaces(Segmenter):
    # As `cut`, for a part of the chunk that holds no space.
    cdef int piece(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil


# As `emit`, for a str.
cdef int emit_text(Buffer out, str token) except -1


cdef inline int emit(Buffer out, const uint8_t* token, size_t size) except -1 nogil:
    cdef uint8_t* target = reserve(out, size + 1)
    copy(target, token, size)
    target[size] = END_OF_TOKEN
    out.size += size + (size > 0)
    return 0


cdef inline int emit_placeholder(Buffer out, uint8_t placeholder) except -1 nogil:
    cdef uint8_t* target = reserve(out, 2)
    target[0], target[1] = placeholder, END_OF_TOKEN
    out.size += 2
    return 0
