from libc.stdint cimport uint8_t

from wordtally._native.core.memory cimport Buffer

# `text` in the normal form "NFC" or "NFKC", in linear time. With None for a form, `text` itself.
cpdef str normalized(str text, str form)
# Append `text` to `out` as valid UTF-8 in that form, and with a form, without U+FEFF. A NUL stays
# if `allow_nul`, or becomes a space. False if `out` would pass `limit`.
cdef int repair(
    const uint8_t* text, size_t size, str form, bint allow_nul, size_t limit, Buffer out
) except -1
