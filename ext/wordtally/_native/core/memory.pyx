"""The ways in which the extensions get memory."""
cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint8_t
from libc.stdlib cimport free, realloc
from posix.mman cimport MAP_ANON, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE
from posix.mman cimport madvise, mmap, munmap

from wordtally._native.core.bits cimport PADDING

import mmap as python_mmap

cdef size_t PAGE = python_mmap.PAGESIZE, HUGE_PAGE = 2 << 20
cdef int HUGE_ADVICE = getattr(python_mmap, "MADV_HUGEPAGE", python_mmap.MADV_NORMAL)
cdef int POPULATE = getattr(python_mmap, "MAP_POPULATE", 0)  # cheaper than a fault for each page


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
        cdef size_t lead = <size_t>data % PAGE
        if capacity >= 2 * HUGE_PAGE:  # from the page's start, so as not to divide the mapping
            madvise(self.data - lead, lead + capacity + PADDING, HUGE_ADVICE)
        return 0

    cdef void release(self) noexcept nogil:
        cdef void* data = realloc(self.data, PADDING)
        if data != NULL:
            self.data, self.capacity = <uint8_t*>data, 0
        self.size = 0


cdef inline size_t mapped_size(size_t size) noexcept nogil:
    return size + PADDING if size < HUGE_PAGE else (size + PADDING + 0xFFFF) & ~<size_t>0xFFFF


cdef int map_pages(Pages* pages, size_t size) except -1 nogil:
    cdef size_t length = mapped_size(size)
    cdef size_t slack = HUGE_PAGE if size >= HUGE_PAGE else 0
    cdef int flags = MAP_PRIVATE | MAP_ANON | (0 if slack else POPULATE)
    cdef void* mapped = mmap(NULL, length + slack, PROT_READ | PROT_WRITE, flags, -1, 0)
    if mapped == MAP_FAILED:
        raise MemoryError
    cdef size_t lead = -<size_t>mapped % HUGE_PAGE if slack else 0
    pages.data, pages.size = <uint8_t*>mapped + lead, size
    if slack:
        munmap(mapped, lead)
        munmap(pages.data + length, slack - lead)
        madvise(pages.data, length, HUGE_ADVICE)
    return 0


cdef void unmap_pages(Pages* pages) noexcept nogil:
    if pages.data != NULL:
        munmap(pages.data, mapped_size(pages.size))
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
