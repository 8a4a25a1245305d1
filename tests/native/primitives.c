/* Compares one kernel's primitives with the scalar ones, on data that ends at a guard page. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "scalar.h"
#include HEADER

#define JOIN(kernel, primitive) kernel##_##primitive
#define OF(kernel, primitive) JOIN(kernel, primitive)

#define ROOM 65536
#define CHECK(condition) \
    if (!(condition)) return printf("trial %d: %s\n", trial, #condition), 1

static uint8_t *guard_page(void) {
    uint8_t *start = mmap(0, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + ROOM, ROOM, PROT_NONE);
    return start + ROOM;
}

int main(void) {
    static const uint32_t lengths[] = {0, 1, 7, 8, 9, 24, 25, 127, 128, 129, 257, 65537, 1 << 24};
    uint8_t *input = guard_page(), *output = guard_page();
    uint64_t wanted[2][8], found[2][8];
    uint32_t positions[512];
    int trial;
    for (int byte = 0; byte < 256; byte++)
        for (int bit = 0, n = 0; bit < 8; bit++)
            if (byte >> bit & 1) wt_bit_positions[byte][n++] = bit;

    for (trial = 0; trial < 20000; trial++) {
        size_t blocks = rand() % 9;
        wt_byte_set set;
        for (int i = 0; i < 16; i++) set.low[i] = rand() & rand(), set.high[i] = 1 << rand() % 12;
        for (int i = 0; i < 256; i++) set.member[i] = !!(set.low[i & 15] & set.high[i >> 4]);
        uint8_t *text = input - 64 * blocks;
        for (size_t i = 0; i < 64 * blocks; i++) text[i] = rand();
        scalar_mark_bytes(text, blocks, &set, wanted[0]);
        OF(KERNEL, mark_bytes)(text, blocks, &set, found[0]);
        CHECK(!memcmp(wanted[0], found[0], 8 * blocks));

        uint32_t *spans = (uint32_t *)input - 128 * blocks;
        for (size_t i = 0; i < 128 * blocks; i += 2)
            spans[i] = rand() / 2, spans[i + 1] = spans[i] + lengths[rand() % 13];
        scalar_mark_lengths(spans, blocks, wanted[0], wanted[1]);
        OF(KERNEL, mark_lengths)(spans, blocks, found[0], found[1]);
        CHECK(!memcmp(wanted[0], found[0], 8 * blocks) && !memcmp(wanted[1], found[1], 8 * blocks));

        wanted[0][rand() % 8] = trial % 2 ? 0 : ~0ull;
        size_t n = scalar_positions(wanted[0], blocks, trial, positions);
        uint32_t *out = (uint32_t *)output - n - 32;
        CHECK(OF(KERNEL, positions)(wanted[0], blocks, trial, out) == n && !memcmp(positions, out, 4 * n));
    }
    printf("%d trials agree\n", trial);
    return 0;
}
