"""Calls about this process that Python's os module lacks. ext/system/calls.h has each system's."""
from cpython.pythread cimport PyThread_start_new_thread
from libc.stdint cimport intptr_t, uint64_t

cdef extern from "calls.h" nogil:
    bint wt_die_with(long parent)
    void wt_outlive(long parent)
    void wt_close_in_forks(int first, int second)
    void wt_keep_heap(int size)
    uint64_t wt_free_memory()


cdef void watch_parent(void* parent) noexcept nogil:
    wt_outlive(<intptr_t>parent)


def die_with_parent(intptr_t parent):
    """Have this process killed when its parent ends, even if it is stuck and holds the GIL."""
    if not wt_die_with(parent):
        PyThread_start_new_thread(watch_parent, <void*>parent)


def close_in_forks(int first, int second):
    """Have any fork of this process close two descriptors, even one that C code makes."""
    wt_close_in_forks(first, second)


def reuse_freed_memory():
    """Keep a few freed blocks, which would otherwise be unmapped and faulted in again."""
    wt_keep_heap(6 << 20)


def free_memory():
    """Return the bytes of memory that are free, or an estimate of them."""
    return wt_free_memory()
