# The combiner's three kinds of slot, and their hashes.
#
#     Short     | value  | 1 to 8 bytes |
#     Medium    | value  | 9 to 24 bytes                              |
#     Long      | record | hash         |
#                   └─▶ | size | value | the key's bytes … |    in the arena
#
# An inline key is stored XORed with a padding byte that no key holds, and filled with zeros: so
# its length is part of it, and a zero word marks an empty slot.
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from wordtally._native.core.bits cimport load, uint128, unusual_bytes
from wordtally._native.core.kernel cimport Hasher, hash_words

cdef enum:
    STRETCH = 512  # slots that are searched for keys at a time

cdef struct Short:
    int64_t value
    uint64_t key[1]

cdef struct Medium:
    int64_t value
    uint64_t key[3]

cdef struct Record:  # followed by the key
    size_t size
    int64_t value

cdef struct Long:
    Record* record
    uint64_t key[1]  # the hash, never zero

ctypedef fused Slot:
    Short
    Medium
    Long

ctypedef fused Inline:
    Short
    Medium


cdef inline uint64_t mix(uint64_t a, uint64_t b) noexcept nogil:
    cdef uint128 product = <uint128>a * b
    return <uint64_t>product ^ <uint64_t>(product >> 64)


cdef inline uint64_t mix_at(const uint8_t* at, uint64_t seed, uint64_t state) noexcept nogil:
    return mix(load(at) ^ seed, load(at + 8) ^ state)


cdef inline uint64_t hash_long(const uint8_t* key, size_t size, const Hasher* seeds) noexcept nogil:
    """64 bytes a step, in overlapping pieces, so that most keys take one and no branch fails."""
    if size == 0:  # the only long key under 25 bytes
        return 1
    cdef uint64_t state = seeds.odd[0] * size ^ seeds.odd[1]
    cdef size_t at = 0, last = size - 16
    while at < size:
        state = (
            mix_at(key + min(at, last), seeds.even[0], state)
            + mix_at(key + min(at + 16, last), seeds.even[1], state)
            + mix_at(key + min(at + 32, last), seeds.even[2], state)
            + mix_at(key + min(at + 48, last), seeds.even[3], state)
        )
        at += 64
    return mix(state, seeds.even[0]) | 1


cdef inline uint64_t hash_of(const Slot* slot, const Hasher* hasher) noexcept nogil:
    if Slot is Long:
        return slot.key[0]
    else:
        return hash_words(hasher, slot.key, sizeof(slot.key) // 8)


cdef inline Slot* slot_at(Slot* slots, uint64_t offset) noexcept nogil:
    return <Slot*>(<uint8_t*>slots + offset)


cdef inline size_t find_filled(const Slot* stretch, uint32_t* filled) noexcept nogil:
    cdef size_t i, n = 0
    for i in range(STRETCH):
        filled[n] = i
        n += stretch[i].key[0] != 0
    return n


cdef inline bint same_words(const Slot* slot, const uint64_t* key) noexcept nogil:
    if Slot is Medium:
        return not (slot.key[0] ^ key[0]) | (slot.key[1] ^ key[1]) | (slot.key[2] ^ key[2])
    else:
        return slot.key[0] == key[0]


cdef inline int64_t* value_in(Slot* slot) noexcept nogil:
    if Slot is Long:
        return &slot.record.value
    else:
        return &slot.value


cdef inline bint is_plain(const uint64_t* key, size_t words, uint64_t padding) noexcept nogil:
    cdef uint64_t found = 0
    cdef size_t i
    for i in range(words):
        found |= unusual_bytes(key[i] ^ padding)
    return not found
