"""Which vector primitives this process uses. Each machine of a cluster chooses its own."""
from libc.stdint cimport uint32_t, uint64_t

from wordtally._native.core.bits cimport trailing_zeros

import os

cdef extern from "kernels.h":
    const Kernel wt_kernels[]
    const int WT_KERNELS
    uint32_t wt_bit_positions[256][8]


cdef void fill_bit_positions() noexcept:
    cdef uint64_t byte, bits, n
    for byte in range(256):
        bits, n = byte, 0
        while bits:
            wt_bit_positions[byte][n] = trailing_zeros(bits)
            bits, n = bits & (bits - 1), n + 1


cdef dict usable():
    cdef int i
    return {wt_kernels[i].name.decode(): i for i in range(WT_KERNELS) if wt_kernels[i].supported()}


def kernels():
    """The names of the kernels that this CPU can run, fastest first."""
    return list(usable())


def choose_kernel():
    """Use the kernel that WORDTALLY_KERNEL names, or else the fastest. Returns its name."""
    global kernel
    choices, name = usable(), os.environ.get("WORDTALLY_KERNEL")
    name = name if name in choices else next(iter(choices))
    kernel = &wt_kernels[<int>choices[name]]
    return name


fill_bit_positions()
choose_kernel()
