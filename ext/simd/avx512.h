#include "kernel.h"

/* The tests define this as nothing, and supply the intrinsics in software. */
#ifndef WT_AVX512
#include <immintrin.h>
#define WT_AVX512 __attribute__((target("avx512f,avx512bw,bmi,bmi2,popcnt")))
#endif

WT_AVX512 static void avx512_mark_bytes(const uint8_t *text, size_t blocks, const wt_byte_set *set,
                                        uint64_t *masks) {
    __m512i low = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)set->low));
    __m512i high = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)set->high));
    __m512i nibble = _mm512_set1_epi8(15);
    for (size_t b = 0; b < blocks; b++, text += 64) {
        WT_PREFETCH(text);
        __m512i bytes = _mm512_loadu_si512(text);
        masks[b] = _mm512_test_epi8_mask(
            _mm512_shuffle_epi8(low, _mm512_and_si512(bytes, nibble)),
            _mm512_shuffle_epi8(high, _mm512_and_si512(_mm512_srli_epi16(bytes, 4), nibble)));
    }
}

WT_AVX512 static void avx512_mark_lengths(const uint32_t *spans, size_t blocks, uint64_t *to8,
                                          uint64_t *to24) {
    __m512i one = _mm512_set1_epi32(1);
    __m512i even = _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    __m512i odd = _mm512_add_epi32(even, one);
    for (size_t b = 0; b < blocks; b++) {
        uint64_t small = 0, medium = 0;
        for (int i = 0; i < 64; i += 16, spans += 32) {
            __m512i first = _mm512_loadu_si512(spans), second = _mm512_loadu_si512(spans + 16);
            __m512i length = _mm512_sub_epi32(_mm512_permutex2var_epi32(first, odd, second),
                                              _mm512_permutex2var_epi32(first, even, second));
            __m512i last = _mm512_sub_epi32(length, one);
            small |= (uint64_t)_mm512_cmple_epu32_mask(last, _mm512_set1_epi32(7)) << i;
            medium |= (uint64_t)_mm512_cmple_epu32_mask(last, _mm512_set1_epi32(23)) << i;
        }
        to8[b] = small;
        to24[b] = medium;
    }
}

WT_AVX512 static size_t avx512_positions(const uint64_t *masks, size_t blocks, uint32_t base,
                                         uint32_t *out) {
    __m512i lanes = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    uint32_t *next = out;
    for (size_t b = 0; b < blocks; b++, base += 64) {
        uint64_t mask = masks[b];
        if (!mask) continue;
        __m512i offsets = _mm512_add_epi32(lanes, _mm512_set1_epi32(base));
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, mask >>= 16) {
            /* Compressing straight to memory is microcoded, and far slower, on Zen 4. */
            _mm512_storeu_si512(next, _mm512_mask_compress_epi32(offsets, (uint16_t)mask, offsets));
            offsets = _mm512_add_epi32(offsets, _mm512_set1_epi32(16));
            next += __builtin_popcountll(mask & 0xFFFF);
        }
    }
    return next - out;
}
