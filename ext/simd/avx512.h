/* For CPUs with VBMI2, which compresses bytes: Ice Lake, Zen 4 and later. */
#include <immintrin.h>

#include "kernel.h"

#define WT_AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi2,bmi,bmi2,popcnt")))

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

WT_AVX512 static inline void avx512_widen(uint32_t *out, __m128i bytes, __m512i offset) {
    _mm512_storeu_si512(out, _mm512_add_epi32(_mm512_cvtepu8_epi32(bytes), offset));
}

WT_AVX512 static size_t avx512_positions(const uint64_t *masks, size_t blocks, uint32_t base,
                                         uint32_t *out) {
    __m512i lanes = _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928,
                                     0x2726252423222120, 0x1F1E1D1C1B1A1918, 0x1716151413121110,
                                     0x0F0E0D0C0B0A0908, 0x0706050403020100);
    uint32_t *next = out;
    for (size_t b = 0; b < blocks; b++, base += 64) {
        __m512i found = _mm512_mask_compress_epi8(lanes, masks[b], lanes);
        __m512i offset = _mm512_set1_epi32(base);
        size_t n = _mm_popcnt_u64(masks[b]);
        avx512_widen(next, _mm512_castsi512_si128(found), offset);
        avx512_widen(next + 16, _mm512_extracti32x4_epi32(found, 1), offset);
        if (n > 32) {
            avx512_widen(next + 32, _mm512_extracti32x4_epi32(found, 2), offset);
            avx512_widen(next + 48, _mm512_extracti32x4_epi32(found, 3), offset);
        }
        next += n;
    }
    return next - out;
}
