from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

cdef extern from "kernel.h" nogil:
    ctypedef struct ByteSet "wt_byte_set":
        uint8_t low[16]
        uint8_t high[16]
        uint8_t member[256]

    ctypedef struct Hasher "wt_hasher":
        uint64_t padding
        uint64_t even[4]
        uint64_t odd[4]
        uint64_t last, shift, mask

    uint64_t hash_words "wt_hash"(const Hasher*, const uint64_t* key, int words)

    ctypedef void (*KeyLoader "wt_key_loader")(
        const uint8_t*, const uint32_t*, const uint32_t*, size_t, const Hasher*,
        uint64_t*, uint64_t*
    ) noexcept nogil

    ctypedef struct Kernel "wt_kernel":
        const char* name
        int (*supported)() noexcept nogil
        void (*mark_bytes)(const uint8_t*, size_t, const ByteSet*, uint64_t*) noexcept nogil
        void (*mark_lengths)(const uint32_t*, size_t, uint64_t*, uint64_t*) noexcept nogil
        size_t (*positions)(const uint64_t*, size_t, uint32_t, uint32_t*) noexcept nogil
        KeyLoader load_short, load_medium
        void (*rank)(const int64_t*, size_t, uint64_t*) noexcept nogil

# Kernels give the same results, so this may change while another thread is counting.
cdef const Kernel* kernel
