from libc.stdint cimport uint8_t, uint32_t

# The end of the word segment that starts at `text`. `properties` gets the union of its own.
cdef const uint8_t* segment_end(
    const uint8_t* text, const uint8_t* end, uint32_t* properties
) noexcept nogil
