#include <immintrin.h>

#include "kernel.h"

#define WT_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

static int avx2_supported(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

WT_AVX2 static inline uint64_t avx2_outside(const uint8_t *text, __m256i low, __m256i high) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)text), nibble = _mm256_set1_epi8(15);
    __m256i both = _mm256_and_si256(
        _mm256_shuffle_epi8(low, _mm256_and_si256(bytes, nibble)),
        _mm256_shuffle_epi8(high, _mm256_and_si256(_mm256_srli_epi16(bytes, 4), nibble)));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(both, _mm256_setzero_si256()));
}

WT_AVX2 static void avx2_mark_bytes(const uint8_t *text, size_t blocks, const wt_byte_set *set,
                                    uint64_t *masks) {
    __m256i low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)set->low));
    __m256i high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)set->high));
    for (size_t b = 0; b < blocks; b++, text += 64)
        masks[b] = ~(avx2_outside(text, low, high) | avx2_outside(text + 32, low, high) << 32);
}

/* The lengths of 8 spans, in the order 0 1 4 5 2 3 6 7. */
WT_AVX2 static inline __m256i avx2_lengths(const uint32_t *spans) {
    __m256 a = _mm256_loadu_ps((const float *)spans), b = _mm256_loadu_ps((const float *)spans + 8);
    return _mm256_sub_epi32(_mm256_castps_si256(_mm256_shuffle_ps(a, b, 0xDD)),
                            _mm256_castps_si256(_mm256_shuffle_ps(a, b, 0x88)));
}

WT_AVX2 static inline uint64_t avx2_at_most(__m256i bytes, char limit) {
    __m256i least = _mm256_min_epu8(bytes, _mm256_set1_epi8(limit));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(least, bytes));
}

/* The lengths less one of 32 spans, as bytes in order. Long and empty spans give 126 or more. */
WT_AVX2 static inline __m256i avx2_lasts(const uint32_t *spans) {
    __m256i bytes =
        _mm256_packs_epi16(_mm256_packs_epi32(avx2_lengths(spans), avx2_lengths(spans + 16)),
                           _mm256_packs_epi32(avx2_lengths(spans + 32), avx2_lengths(spans + 48)));
    __m256i order = _mm256_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15,
                                     0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
    bytes = _mm256_shuffle_epi8(_mm256_permute4x64_epi64(bytes, 0xD8), order);
    return _mm256_sub_epi8(bytes, _mm256_set1_epi8(1));
}

WT_AVX2 static void avx2_mark_lengths(const uint32_t *spans, size_t blocks, uint64_t *to8,
                                      uint64_t *to24) {
    for (size_t b = 0; b < blocks; b++, spans += 128) {
        __m256i first = avx2_lasts(spans), second = avx2_lasts(spans + 64);
        to8[b] = avx2_at_most(first, 7) | avx2_at_most(second, 7) << 32;
        to24[b] = avx2_at_most(first, 23) | avx2_at_most(second, 23) << 32;
    }
}

WT_AVX2 static size_t avx2_positions(const uint64_t *masks, size_t blocks, uint32_t base,
                                     uint32_t *out) {
    uint32_t *next = out;
    for (size_t b = 0; b < blocks; b++, base += 64) {
        if (!masks[b]) continue;
        __m256i offset = _mm256_set1_epi32(base);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            unsigned byte = ((const uint8_t *)(masks + b))[i];
            __m256i bits = _mm256_load_si256((const __m256i *)wt_bit_positions[byte]);
            _mm256_storeu_si256((__m256i *)next, _mm256_add_epi32(bits, offset));
            offset = _mm256_add_epi32(offset, _mm256_set1_epi32(8));
            next += _mm_popcnt_u64(byte);
        }
    }
    return next - out;
}

static const wt_kernel wt_avx2 = {"avx2", avx2_supported, avx2_mark_bytes, avx2_mark_lengths,
                                  avx2_positions};
