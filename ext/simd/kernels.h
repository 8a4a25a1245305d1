/* The kernels that this architecture can compile, fastest first. */
#include "scalar.h"

#if defined(__x86_64__)
#include "avx2.h"
#include "avx512.h"
static const wt_kernel *const wt_kernels[] = {&wt_avx512, &wt_avx2, &wt_scalar, NULL};
#elif defined(__aarch64__)
#include "neon.h"
static const wt_kernel *const wt_kernels[] = {&wt_neon, &wt_scalar, NULL};
#else
static const wt_kernel *const wt_kernels[] = {&wt_scalar, NULL};
#endif
