/* Where two keys first differ. This is inlined into the sort and the merge, so it uses only the
 * instructions that every CPU of an architecture has. */
#ifndef WT_COMPARE_H
#define WT_COMPARE_H

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <emmintrin.h>

static inline uint64_t wt_equal_bytes(const uint8_t *a, const uint8_t *b) {
    return (uint32_t)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)a), _mm_loadu_si128((const __m128i *)b)));
}

/* How many of the first 32 bytes agree. */
static inline size_t wt_agreeing(const uint8_t *a, const uint8_t *b) {
    return __builtin_ctzll(~(wt_equal_bytes(a, b) | wt_equal_bytes(a + 16, b + 16) << 16));
}
#else
static inline size_t wt_agreeing(const uint8_t *a, const uint8_t *b) {
    uint64_t left[4], right[4];
    size_t agreeing = 32;
    memcpy(left, a, 32);
    memcpy(right, b, 32);
    for (int i = 3; i >= 0; i--)
        agreeing = left[i] == right[i] ? agreeing : 8 * i + __builtin_ctzll(left[i] ^ right[i]) / 8;
    return agreeing;
}
#endif

#endif
