/* The three vector primitives that the tokenizer and the combiner are built on.
 * Each takes whole blocks of 64 elements, and each block has one 64-bit mask. */
#ifndef WT_KERNEL_H
#define WT_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "wordtally needs a 64-bit little-endian CPU"
#endif

/* Byte b is in the set when low[b & 15] & high[b >> 4] is not zero, and then member[b] is 1. */
typedef struct {
    uint8_t low[16], high[16], member[256];
} wt_byte_set;

typedef struct {
    const char *name;
    int (*supported)(void);
    /* Mark the bytes that are in the set. */
    void (*mark_bytes)(const uint8_t *text, size_t blocks, const wt_byte_set *set, uint64_t *masks);
    /* Mark the (start, end) pairs whose length is from 1 to 8, and those from 1 to 24. */
    void (*mark_lengths)(const uint32_t *spans, size_t blocks, uint64_t *to8, uint64_t *to24);
    /* Write base + the position of each set bit, and return how many. May write 16 beyond. */
    size_t (*positions)(const uint64_t *masks, size_t blocks, uint32_t base, uint32_t *out);
} wt_kernel;

/* Row m lists the set bits of the byte m. tokenizer.pyx fills it. */
static uint32_t wt_bit_positions[256][8] __attribute__((aligned(32)));

static int wt_always(void) { return 1; }

#endif
