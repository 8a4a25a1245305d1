"""Linux calls that Python's os module lacks. Elsewhere they do nothing."""
from libc.stdint cimport int64_t

cdef extern from * nogil:
    """
    #ifdef __linux__
    #include <fcntl.h>
    #include <signal.h>
    #include <sys/prctl.h>
    #define wt_die_with_parent() prctl(PR_SET_PDEATHSIG, SIGKILL)
    #define wt_write_back(fd, at, size) sync_file_range(fd, at, size, SYNC_FILE_RANGE_WRITE)
    #else
    #define wt_die_with_parent() 0
    #define wt_write_back(fd, at, size) 0
    #endif
    """
    int wt_die_with_parent()
    int wt_write_back(int fd, int64_t at, int64_t size)


def die_with_parent():
    """Have this process killed when the thread that started it ends."""
    wt_die_with_parent()


def start_writeback(int fd, int64_t offset, int64_t size):
    """Start writing a range to the disk without waiting, so that a later fsync has little to do."""
    with nogil:
        wt_write_back(fd, offset, size)
