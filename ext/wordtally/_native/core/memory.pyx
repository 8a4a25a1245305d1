"""The ways in which the extensions get memory."""
cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint8_t
from libc.stdlib cimport free, realloc

from wordtally._native.core.bits cimport PADDING

cdef extern from "calls.h" nogil:
    const size_t HUGE_PAGE "WT_HUGE_PAGE"
    void* wt_map(size_t size, bint is_large)
    void wt_unmap(void* pages, size_t size)
    void wt_advise_huge(void* memory, size_t size)


@cython.final
cdef class Buffer:
    def __cinit__(self, size_t capacity=0):
        self.grow(capacity)

    def __dealloc__(self):
        free(self.data)

    def __len__(self):
        return self.size

    def __reduce__(self):
        return bytes, (self.data[:self.size],)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.data, self.size, True, flags)

    cdef int grow(self, size_t capacity) except -1 nogil:
        capacity = max(capacity, self.capacity + self.capacity // 2)
        cdef void* data = realloc(self.data, capacity + PADDING)
        if data == NULL:
            raise MemoryError
        self.data, self.capacity = <uint8_t*>data, capacity
        if capacity >= 2 * HUGE_PAGE:
            wt_advise_huge(self.data, capacity + PADDING)
        return 0

    cdef void release(self) noexcept nogil:
        cdef void* data = realloc(self.data, PADDING)
        if data != NULL:
            self.data, self.capacity = <uint8_t*>data, 0
        self.size = 0


cdef inline size_t mapped_size(size_t size) noexcept nogil:
    return size + PADDING if size < HUGE_PAGE else (size + PADDING + 0xFFFF) & ~<size_t>0xFFFF


cdef int map_pages(Pages* pages, size_t size) except -1 nogil:
    cdef void* mapped = wt_map(mapped_size(size), size >= HUGE_PAGE)
    if mapped == NULL:
        raise MemoryError
    pages.data, pages.size = <uint8_t*>mapped, size
    return 0


cdef void unmap_pages(Pages* pages) noexcept nogil:
    if pages.data != NULL:
        wt_unmap(pages.data, mapped_size(pages.size))
    pages.data, pages.size = NULL, 0


@cython.final
@cython.no_gc
cdef class Arena:
    def __cinit__(self):
        self.chunks = Buffer()

    def __dealloc__(self):
        if self.chunks is not None:
            self.release()

    cdef int add_chunk(self, size_t least) except -1 nogil:
        cdef Pages chunk
        reserve(self.chunks, sizeof(Pages))
        map_pages(&chunk, max(least, min(max(self.size, <size_t>16384), HUGE_PAGE)))
        append(self.chunks, &chunk, sizeof(Pages))
        self.next, self.left = chunk.data, chunk.size
        self.size += chunk.size
        return 0

    cdef void release(self) noexcept nogil:
        cdef size_t i
        for i in range(self.chunks.size // sizeof(Pages)):
            unmap_pages(<Pages*>self.chunks.data + i)
        self.chunks.size = self.left = self.size = 0


@cython.final
cdef class Borrowed:
    def __cinit__(self, owner):
        PyObject_GetBuffer(owner, &self.view, PyBUF_SIMPLE)
        self.data = <const uint8_t*>self.view.buf if self.view.len else <const uint8_t*>""
        self.size = self.view.len

    def __dealloc__(self):
        PyBuffer_Release(&self.view)

    cdef const uint8_t* padded(self, size_t start, size_t end, Buffer spare) except NULL:
        """These bytes in place if enough follow them, or else a copy in `spare`."""
        if not start <= end <= self.size:
            raise ValueError("the range is outside the buffer")
        if end + PADDING <= self.size:
            return self.data + start
        spare.size = 0
        append(spare, self.data + start, end - start)
        return spare.data
