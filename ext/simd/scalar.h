#include <string.h>

#include "kernel.h"

static void scalar_mark_bytes(const uint8_t *text, size_t blocks, const wt_byte_set *set,
                              uint64_t *masks) {
    for (size_t b = 0; b < blocks; b++, text += 64) {
        uint64_t mask = 0;
#pragma GCC unroll 64
        for (int i = 0; i < 64; i++) mask |= (uint64_t)set->member[text[i]] << i;
        masks[b] = mask;
    }
}

static void scalar_mark_lengths(const uint32_t *spans, size_t blocks, uint64_t *to8,
                                uint64_t *to24) {
    for (size_t b = 0; b < blocks; b++, spans += 128) {
        uint64_t small = 0, medium = 0;
        for (int i = 63; i >= 0; i--) {
            uint32_t last = spans[2 * i + 1] - spans[2 * i] - 1;
            small = 2 * small + (last < 8);
            medium = 2 * medium + (last < 24);
        }
        to8[b] = small;
        to24[b] = medium;
    }
}

static size_t scalar_positions(const uint64_t *masks, size_t blocks, uint32_t base, uint32_t *out) {
    size_t n = 0;
    for (size_t b = 0; b < blocks; b++, base += 64)
        for (uint64_t mask = masks[b]; mask; mask &= mask - 1)
            out[n++] = base + __builtin_ctzll(mask);
    return n;
}

static inline void scalar_load(const uint8_t *text, const uint32_t *spans, const uint32_t *picks,
                               size_t n, const wt_hasher *shared, uint64_t *keys, uint64_t *offsets,
                               int words, int stride) {
    wt_hasher hasher = *shared;
    for (size_t i = 0; i < n; i++, keys += stride) {
        const uint32_t *span = spans + 2 * (size_t)picks[i];
        const uint8_t *key = text + span[0], *masks = WT_KEY_MASK(span[1] - span[0]);
        for (int w = 0; w < words; w++) {
            uint64_t word, mask;
            memcpy(&word, key + 8 * w, 8);
            memcpy(&mask, masks + 8 * w, 8);
            keys[w] = (word ^ hasher.padding) & mask;
        }
        offsets[i] = wt_hash(&hasher, keys, words) >> hasher.shift & hasher.mask;
    }
}

static void scalar_load_short(const uint8_t *text, const uint32_t *spans, const uint32_t *picks,
                              size_t n, const wt_hasher *hasher, uint64_t *keys, uint64_t *offsets) {
    scalar_load(text, spans, picks, n, hasher, keys, offsets, 1, 1);
}

static void scalar_load_medium(const uint8_t *text, const uint32_t *spans, const uint32_t *picks,
                               size_t n, const wt_hasher *hasher, uint64_t *keys, uint64_t *offsets) {
    scalar_load(text, spans, picks, n, hasher, keys, offsets, 3, 4);
}

static void scalar_rank(const int64_t *values, size_t n, uint64_t *ranks) {
    for (size_t i = 0; i < n; i++) {
        uint64_t smaller = 0;
        for (size_t j = 0; j < n; j++) smaller += values[j] < values[i];
        ranks[i] = smaller;
    }
}
