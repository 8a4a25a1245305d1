/* The kernels that this architecture can compile, fastest first. */
#include "scalar.h"

#define WT_KERNEL(name, supported, keys)                                             \
    {#name, supported, name##_mark_bytes, name##_mark_lengths, name##_positions, \
     keys##_load_short, keys##_load_medium, keys##_rank}

static int wt_always(void) { return 1; }

#if defined(__x86_64__)
#include "avx2.h"
#include "avx512.h"
#include "../system/cpu.h"

static int wt_has_vbmi2(void) {
    unsigned a, b, c, d;
    return wt_has_avx512() && __get_cpuid_count(7, 0, &a, &b, &c, &d) && c & bit_AVX512VBMI2;
}
#elif defined(__aarch64__)
#include "neon.h"
#endif

/* Wider vectors help neither the scattered loads of keys, nor the ranking of a few values.
 * Compilers vectorize the scalar ranking for Arm. */
static const wt_kernel wt_kernels[] = {
#if defined(__x86_64__)
    WT_KERNEL(avx512, wt_has_vbmi2, avx2),
    WT_KERNEL(avx2, wt_has_avx2, avx2),
#elif defined(__aarch64__)
    WT_KERNEL(neon, wt_always, scalar),
#endif
    WT_KERNEL(scalar, wt_always, scalar),
};
#define WT_KERNELS (sizeof(wt_kernels) / sizeof(wt_kernel))
