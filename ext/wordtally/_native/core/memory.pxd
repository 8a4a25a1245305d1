cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy


# A growing array of bytes, always followed by PADDING more that may be read and overwritten.
@cython.final
cdef class Buffer:
    cdef uint8_t* data
    cdef size_t size, capacity
    cdef int grow(self, size_t capacity) except -1 nogil
    cdef void release(self) noexcept nogil


# Zeroed, padded memory straight from the system, in huge pages where it has them.
cdef struct Pages:
    uint8_t* data
    size_t size

cdef int map_pages(Pages* pages, size_t size) except -1 nogil
cdef void unmap_pages(Pages* pages) noexcept nogil


# Many small padded allocations that never move, and are freed together.
@cython.final
cdef class Arena:
    cdef Buffer chunks
    cdef uint8_t* next
    cdef size_t left, size
    cdef int add_chunk(self, size_t least) except -1 nogil
    cdef void release(self) noexcept nogil


# The bytes of a Python object, held for as long as this lives.
@cython.final
cdef class Borrowed:
    cdef Py_buffer view
    cdef const uint8_t* data
    cdef size_t size
    cdef const uint8_t* padded(self, size_t start, size_t end, Buffer spare) except NULL


cdef inline uint8_t* reserve(Buffer buffer, size_t size) except NULL nogil:
    """Make room for `size` more bytes, and return where they go."""
    if buffer.size + size > buffer.capacity:
        buffer.grow(buffer.size + size)
    return buffer.data + buffer.size


cdef inline uint8_t* extend(Buffer buffer, size_t size) except NULL nogil:
    """Add `size` bytes for the caller to fill."""
    cdef uint8_t* added = reserve(buffer, size)
    buffer.size += size
    return added


cdef inline int append(Buffer buffer, const void* source, size_t size) except -1 nogil:
    memcpy(extend(buffer, size), source, size)
    return 0


cdef inline uint8_t* allocate(Arena arena, size_t size) except NULL nogil:
    if size > arena.left:
        arena.add_chunk(size)
    arena.next += size
    arena.left -= size
    return arena.next - size
