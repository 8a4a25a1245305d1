/* The vector primitives that the tokenizer, the combiner and the sort are built on.
 * A block is 64 elements, and has one 64-bit mask. */
#ifndef WT_KERNEL_H
#define WT_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "wordtally needs a 64-bit little-endian CPU"
#endif

/* The scan works in bursts, which defeat the hardware prefetcher; so each asks for the next. */
#define WT_PREFETCH(text) __builtin_prefetch((const void *)((uintptr_t)(text) + 16384), 0, 2)

/* Byte b is in the set when low[b & 15] & high[b >> 4] is not zero, and then member[b] is 1. */
typedef struct {
    uint8_t low[16], high[16], member[256];
} wt_byte_set;

/* How a table turns keys into slots. */
typedef struct {
    uint64_t padding;  /* XORed with each word of a key, which is then cut to its length */
    uint64_t even[4], odd[4], last; /* 32-bit factors: for the halves of each word, and the sum */
    uint64_t shift, mask;           /* from a hash to the byte offset of its slot */
} wt_hasher;

static inline uint64_t wt_hash(const wt_hasher *hasher, const uint64_t *key, int words) {
    uint64_t sum = 0;
    for (int i = 0; i < words; i++)
        sum += (uint32_t)key[i] * hasher->even[i] + (key[i] >> 32) * hasher->odd[i];
    return (uint32_t)(sum ^ sum >> 32) * hasher->last << 32;
}

/* For each picked span, write its key and the offset of its slot. Takes the picks four at a time. */
typedef void (*wt_key_loader)(const uint8_t *text, const uint32_t *spans, const uint32_t *picks,
                              size_t n, const wt_hasher *hasher, uint64_t *keys, uint64_t *offsets);

typedef struct {
    const char *name;
    int (*supported)(void);
    /* Mark the bytes that are in the set. */
    void (*mark_bytes)(const uint8_t *text, size_t blocks, const wt_byte_set *set, uint64_t *masks);
    /* Mark the (start, end) pairs whose length is from 1 to 8, and those from 1 to 24. */
    void (*mark_lengths)(const uint32_t *spans, size_t blocks, uint64_t *to8, uint64_t *to24);
    /* Write base + the position of each set bit, and return how many. May write 32 beyond. */
    size_t (*positions)(const uint64_t *masks, size_t blocks, uint32_t base, uint32_t *out);
    wt_key_loader load_short;  /* up to 8 bytes, in one word */
    wt_key_loader load_medium; /* 9 to 24 bytes, in the first three of four words */
    /* For each value, count the smaller ones. Takes the values eight at a time. */
    void (*rank)(const int64_t *values, size_t n, uint64_t *ranks);
} wt_kernel;

/* The 32 bytes at wt_key_masks + 32 - n keep the first n bytes of a key. */
static const uint64_t wt_key_masks[8] __attribute__((aligned(64))) = {~0ull, ~0ull, ~0ull, ~0ull};
#define WT_KEY_MASK(n) ((const uint8_t *)wt_key_masks + 32 - (n))

/* Row m lists the set bits of the byte m. kernel.pyx fills it. */
static uint32_t wt_bit_positions[256][8] __attribute__((aligned(32)));

#endif
