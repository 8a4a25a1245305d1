"""Unicode properties, and the check of UTF-8."""
from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport strtoul

from wordtally._native.core.bits cimport load

from wordtally._native.tokenize.unicode_table import RUNS

cdef uint32_t table[0x110000]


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
    cdef uint32_t found = 0, paired = 0, before = 0, word, point
    while text < end:
        word = load(text)
        if not word & 0x80:
            point, text = word & 0x7F, text + 1
        elif word & 0xC0E0 == 0x80C0 and word & 0x1E:
            point = decode(&text)
        elif word & 0xC0C0F0 == 0x8080E0 and word & 0x200F and word & 0x200F != 0x200D:
            point = decode(&text)  # neither overlong nor a surrogate
        elif word & 0xC0C0C0F8u == 0x808080F0u:
            point = decode(&text)
            if not 0x10000 <= point <= 0x10FFFF:
                return INVALID | UNCLEAN
        else:
            return INVALID | UNCLEAN
        found |= table[point]
        paired |= table[point] & before
        before = table[point]
    if text > end:
        return INVALID | UNCLEAN
    return found | (UNCLEAN if paired & COMBINING else 0)
