"""Linux calls that Python's os module lacks. Elsewhere they do nothing."""

cdef extern from *:
    """
    #ifdef __linux__
    #include <signal.h>
    #include <sys/prctl.h>
    #define wt_die_with_parent() prctl(PR_SET_PDEATHSIG, SIGKILL)
    #else
    #define wt_die_with_parent() 0
    #endif
    #ifdef __GLIBC__
    #include <malloc.h>
    #define wt_keep_heap(n) (mallopt(M_MMAP_THRESHOLD, n / 2), mallopt(M_TRIM_THRESHOLD, n))
    #else
    #define wt_keep_heap(size) 0
    #endif
    """
    int wt_die_with_parent()
    int wt_keep_heap(int size)


def die_with_parent():
    """Have this process killed when the thread that started it ends."""
    wt_die_with_parent()


def reuse_freed_memory():
    """Keep a few freed blocks, which would otherwise be unmapped and faulted in again."""
    wt_keep_heap(6 << 20)
