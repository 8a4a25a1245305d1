# Any bytes as the prefix of a key: the name of a group, or the first word of a pair.
#
#     escaped name | tag | the rest        each byte from 0 to 3 becomes ESCAPE, byte + 4
#
# Tags are less than ESCAPE. So the first such byte ends the name, and keys sort by name first.
from libc.stdint cimport uint8_t, uint64_t

from wordtally._native.core.bits cimport copy, load, low_bytes, trailing_zeros
from wordtally._native.core.columns cimport Key

cdef enum:
    ESCAPE = 3


cdef inline uint64_t bytes_below(uint64_t word, uint8_t limit) noexcept nogil:
    """Not zero if a byte is less than `limit`. Its lowest set bit lies in the first such byte."""
    cdef uint64_t ones = 0x0101010101010101
    return (word - ones * limit) & ~word & ones << 7


cdef inline bint has_escapes(Key text) noexcept nogil:
    """Whether the text differs from its escaped form, or from its unescaped one."""
    cdef uint64_t found = 0
    cdef size_t i, whole = text.size >> 3
    for i in range(whole):
        found |= bytes_below(load(text.data + 8 * i), ESCAPE + 1)
    return (
        found | bytes_below(load(text.data + 8 * whole), ESCAPE + 1) & low_bytes(text.size & 7)
    ) != 0


cdef inline uint8_t* write_prefix(uint8_t* out, Key name, uint8_t tag) noexcept nogil:
    """Write the escaped name and the tag, and return their end. It needs twice the name's room."""
    cdef size_t i
    if not has_escapes(name):
        copy(out, name.data, name.size)
        out += name.size
    else:
        for i in range(name.size):
            out[0] = ESCAPE
            out += name.data[i] <= ESCAPE
            out[0] = name.data[i] + 4 * (name.data[i] <= ESCAPE)
            out += 1
    out[0] = tag
    return out + 1


cdef inline uint8_t* write_unescaped(uint8_t* out, Key escaped) noexcept nogil:
    cdef size_t i = 0
    while i < escaped.size:
        out[0] = escaped.data[i] if escaped.data[i] != ESCAPE else escaped.data[i + 1] - 4
        out, i = out + 1, i + 1 + (escaped.data[i] == ESCAPE)
    return out


cdef inline size_t name_size(const Key* key) noexcept nogil:
    """The offset of the tag, or the key's size if it has none."""
    cdef size_t at = 0
    cdef uint64_t found
    while at < key.size:
        found = bytes_below(load(key.data + at), ESCAPE)
        if found:
            at += trailing_zeros(found) >> 3
            break
        at += 8
    return min(at, key.size)
