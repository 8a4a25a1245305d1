/* Which vector instructions this x86-64 CPU has, and its operating system saves.
 * __builtin_cpu_supports needs a runtime library that a Windows build lacks. */
#include <cpuid.h>

static int wt_cpu_has(unsigned features, unsigned registers) {
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return 0;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & registers) != registers) return 0;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & features) == features;
}

static int wt_has_avx2(void) { return wt_cpu_has(bit_AVX2 | bit_BMI | bit_BMI2, 0x06); }
static int wt_has_avx512(void) {
    return wt_has_avx2() && wt_cpu_has(bit_AVX512F | bit_AVX512BW, 0xE6);
}
