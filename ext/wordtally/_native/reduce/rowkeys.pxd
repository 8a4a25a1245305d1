# How the keys of rows are built, so that one byte-order merge gives every order we need.
#
#     a word                                          word
#     in a document    number (8 bytes, big-endian) | tag | text
#     in a group       escaped name (prefixes.pxd)  | tag | text
#
# Documents and groups are both sections. The text of a document's head row is its name. A ranked
# key has a code for its rank just before the word, so that greater ranks sort first.
from libc.stdint cimport int64_t, uint8_t, uint64_t

from wordtally._native.core.bits cimport leading_zeros, store, swap_bytes
from wordtally._native.core.columns cimport Key, TextBuilder
from wordtally._native.core.memory cimport extend, reserve
from wordtally._native.reduce.prefixes cimport name_size

cdef enum:
    HEAD, NORM, WORD  # the tags, in the order in which a section's rows come

cdef enum Sections:
    NO_SECTIONS, DOCUMENTS, GROUPS

cdef enum:
    DOCUMENT_PREFIX = 9
    FIRST_SMALL_RANK = 0xF0  # the code of rank 0; ranks up to 0xE7 count down from it


cdef inline int put_document(TextBuilder builder, uint64_t document, uint8_t tag) except -1 nogil:
    cdef uint8_t* target = extend(builder.data, DOCUMENT_PREFIX)
    store(target, swap_bytes(document))
    target[8] = tag
    return 0


cdef inline size_t prefix_size(const Key* key, Sections sections) noexcept nogil:
    """The bytes of a key's section and tag."""
    if sections == GROUPS:
        return min(name_size(key) + 1, key.size)
    return DOCUMENT_PREFIX if sections == DOCUMENTS else 0


cdef inline uint8_t tag_of(const Key* key, Sections sections) noexcept nogil:
    return WORD if sections == NO_SECTIONS else key.data[prefix_size(key, sections) - 1]


cdef inline Key after(const Key* key, size_t skipped) noexcept nogil:
    cdef Key rest
    rest.data, rest.size = key.data + skipped, key.size - skipped
    return rest


cdef inline int put_rank(TextBuilder builder, int64_t rank) except -1 nogil:
    """One byte for a small rank; else 8 - n, or 0xF1 if negative, and n inverted bytes."""
    cdef uint8_t* target = reserve(builder.data, 9)
    cdef size_t size = 0
    if 0 <= rank <= FIRST_SMALL_RANK - 9:
        target[0] = FIRST_SMALL_RANK - rank
    else:
        size = 8 - (leading_zeros(rank) >> 3)
        target[0] = 8 - size if rank > 0 else FIRST_SMALL_RANK + 1
        store(target + 1, swap_bytes(~<uint64_t>rank << 8 * (8 - size)))
    builder.data.size += 1 + size
    return 0


cdef inline size_t rank_size(const uint8_t* code) noexcept nogil:
    return 9 - code[0] if code[0] < 9 else 1 if code[0] <= FIRST_SMALL_RANK else 9
