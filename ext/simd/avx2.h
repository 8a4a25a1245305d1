#include <immintrin.h>

#include "kernel.h"

#define WT_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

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
    for (size_t b = 0; b < blocks; b++, text += 64) {
        WT_PREFETCH(text);
        masks[b] = ~(avx2_outside(text, low, high) | avx2_outside(text + 32, low, high) << 32);
    }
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

/* Four loads and three blends: a gather instruction is several times slower on AMD. */
#define WT_WORD(at) _mm256_broadcastq_epi64(_mm_loadl_epi64((const __m128i *)(at)))
#define WT_GATHER(a, b, c, d)                                            \
    _mm256_blend_epi32(_mm256_blend_epi32(WT_WORD(a), WT_WORD(b), 0x0C), \
                       _mm256_blend_epi32(WT_WORD(c), WT_WORD(d), 0xC0), 0xF0)

WT_AVX2 static inline __m256i avx2_products(__m256i words, __m256i even, __m256i odd) {
    return _mm256_add_epi64(_mm256_mul_epu32(words, even),
                            _mm256_mul_epu32(_mm256_srli_epi64(words, 32), odd));
}

WT_AVX2 static inline __m256i avx2_offsets(__m256i sums, const wt_hasher *hasher) {
    __m256i folded = _mm256_xor_si256(sums, _mm256_srli_epi64(sums, 32));
    __m256i hash = _mm256_slli_epi64(_mm256_mul_epu32(folded, _mm256_set1_epi64x(hasher->last)), 32);
    return _mm256_and_si256(_mm256_srlv_epi64(hash, _mm256_set1_epi64x(hasher->shift)),
                            _mm256_set1_epi64x(hasher->mask));
}

WT_AVX2 static void avx2_load_short(const uint8_t *text, const uint32_t *spans,
                                    const uint32_t *picks, size_t n, const wt_hasher *shared,
                                    uint64_t *keys, uint64_t *offsets) {
    wt_hasher hasher = *shared;
    __m256i even = _mm256_set1_epi64x(hasher.even[0]), odd = _mm256_set1_epi64x(hasher.odd[0]);
    __m256i padding = _mm256_set1_epi64x(hasher.padding), ones = _mm256_set1_epi64x(-1);
    const uint32_t(*pairs)[2] = (const uint32_t(*)[2])spans;
    for (size_t i = 0; i < n; i += 4) {
        const uint32_t *a = pairs[picks[i]], *b = pairs[picks[i + 1]];
        const uint32_t *c = pairs[picks[i + 2]], *d = pairs[picks[i + 3]];
        __m256i edges = WT_GATHER(a, b, c, d);
        __m256i words = WT_GATHER(text + *a, text + *b, text + *c, text + *d);
        __m256i length = _mm256_sub_epi32(_mm256_srli_epi64(edges, 32), edges);
        __m256i bits = _mm256_mul_epu32(length, _mm256_set1_epi64x(8));
        words = _mm256_andnot_si256(_mm256_sllv_epi64(ones, bits), _mm256_xor_si256(words, padding));
        _mm256_storeu_si256((__m256i *)(keys + i), words);
        _mm256_storeu_si256((__m256i *)(offsets + i),
                            avx2_offsets(avx2_products(words, even, odd), &hasher));
    }
}

WT_AVX2 static void avx2_load_medium(const uint8_t *text, const uint32_t *spans,
                                     const uint32_t *picks, size_t n, const wt_hasher *shared,
                                     uint64_t *keys, uint64_t *offsets) {
    wt_hasher hasher = *shared;
    __m256i even = _mm256_loadu_si256((const __m256i *)hasher.even);
    __m256i odd = _mm256_loadu_si256((const __m256i *)hasher.odd);
    __m256i padding = _mm256_set1_epi64x(hasher.padding), rows[4];
    for (size_t i = 0; i < n; i += 4) {
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            const uint32_t *span = spans + 2 * (size_t)picks[i + k];
            __m256i mask = _mm256_loadu_si256((const __m256i *)WT_KEY_MASK(span[1] - span[0]));
            __m256i words = _mm256_loadu_si256((const __m256i *)(text + span[0]));
            words = _mm256_and_si256(_mm256_xor_si256(words, padding), mask);
            _mm256_storeu_si256((__m256i *)(keys + 4 * (i + k)), words);
            rows[k] = avx2_products(words, even, odd);
        }
        __m256i low = _mm256_add_epi64(_mm256_unpacklo_epi64(rows[0], rows[1]),
                                       _mm256_unpackhi_epi64(rows[0], rows[1]));
        __m256i high = _mm256_add_epi64(_mm256_unpacklo_epi64(rows[2], rows[3]),
                                        _mm256_unpackhi_epi64(rows[2], rows[3]));
        __m256i sums = _mm256_add_epi64(_mm256_blend_epi32(low, high, 0xF0),
                                        _mm256_permute2x128_si256(low, high, 0x21));
        _mm256_storeu_si256((__m256i *)(offsets + i), avx2_offsets(sums, &hasher));
    }
}

WT_AVX2 static void avx2_rank(const int64_t *values, size_t n, uint64_t *ranks) {
    for (size_t i = 0; i < n; i += 8) {
        __m256i first = _mm256_loadu_si256((const __m256i *)(values + i));
        __m256i second = _mm256_loadu_si256((const __m256i *)(values + i + 4));
        __m256i low = _mm256_setzero_si256(), high = low;
#pragma GCC unroll 1
        for (size_t j = 0; j < n; j++) {
            __m256i other = WT_WORD(values + j);
            low = _mm256_sub_epi64(low, _mm256_cmpgt_epi64(first, other));
            high = _mm256_sub_epi64(high, _mm256_cmpgt_epi64(second, other));
        }
        _mm256_storeu_si256((__m256i *)(ranks + i), low);
        _mm256_storeu_si256((__m256i *)(ranks + i + 4), high);
    }
}
