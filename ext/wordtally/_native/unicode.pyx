"""Unicode properties, and the check of UTF-8."""
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport strtoul

from wordtally._native.unicode_table import RUNS

cdef uint16_t table[0x110000]


cdef void expand(bytes listed) noexcept:
    cdef char* runs = listed
    cdef size_t point = 0, length, value, i
    while point < 0x110000:
        length = strtoul(runs, &runs, 16)
        value = strtoul(runs + 1, &runs, 16)
        if value:  # pages of zeros are never touched
            for i in range(point, point + length):
                table[i] = value
        point += length


expand(RUNS)
PROPERTIES = table


cdef uint32_t inspect(const uint8_t* text, size_t size) noexcept nogil:
    cdef const uint8_t* end = text + size
    cdef uint32_t found = 0, before = 0, lead, point, length, i, properties
    while text < end:
        lead = text[0]
        if lead >= 0x80:
            length = 2 + (lead >= 0xE0) + (lead >= 0xF0)
            if not 0xC2 <= lead <= 0xF4 or length > <size_t>(end - text):
                return INVALID | UNCLEAN
            for i in range(1, length):
                if text[i] & 0xC0 != 0x80:
                    return INVALID | UNCLEAN
        point = decode(&text)
        if lead >= 0xE0 and (
            point < (0x800 if lead < 0xF0 else 0x10000) or point > 0x10FFFF or point >> 11 == 27
        ):
            return INVALID | UNCLEAN  # overlong, too high, or a surrogate
        properties = table[point]
        found |= properties | (UNCLEAN if properties & before & COMBINING else 0)
        before = properties
    return found
