#include <arm_neon.h>

#include "kernel.h"

/* One bit for each of 64 lanes that are all ones or all zeros. */
static inline uint64_t neon_mask(const uint8x16_t lanes[4]) {
    const uint8x16_t bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(vandq_u8(lanes[0], bits), vandq_u8(lanes[1], bits)),
                                vpaddq_u8(vandq_u8(lanes[2], bits), vandq_u8(lanes[3], bits)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

static void neon_mark_bytes(const uint8_t *text, size_t blocks, const wt_byte_set *set,
                            uint64_t *masks) {
    uint8x16_t low = vld1q_u8(set->low), high = vld1q_u8(set->high), found[4];
    for (size_t b = 0; b < blocks; b++) {
        for (int i = 0; i < 4; i++, text += 16) {
            uint8x16_t bytes = vld1q_u8(text);
            found[i] = vtstq_u8(vqtbl1q_u8(low, vandq_u8(bytes, vdupq_n_u8(15))),
                                vqtbl1q_u8(high, vshrq_n_u8(bytes, 4)));
        }
        masks[b] = neon_mask(found);
    }
}

/* The lengths of 8 spans, saturated to bytes. */
static inline uint8x8_t neon_lengths(const uint32_t *spans) {
    uint32x4x2_t a = vld2q_u32(spans), b = vld2q_u32(spans + 8);
    return vqmovn_u16(vcombine_u16(vqmovn_u32(vsubq_u32(a.val[1], a.val[0])),
                                   vqmovn_u32(vsubq_u32(b.val[1], b.val[0]))));
}

static void neon_mark_lengths(const uint32_t *spans, size_t blocks, uint64_t *to8, uint64_t *to24) {
    uint8x16_t small[4], medium[4];
    for (size_t b = 0; b < blocks; b++) {
        for (int i = 0; i < 4; i++, spans += 32) {
            uint8x16_t length = vcombine_u8(neon_lengths(spans), neon_lengths(spans + 16));
            uint8x16_t last = vsubq_u8(length, vdupq_n_u8(1));
            small[i] = vcltq_u8(last, vdupq_n_u8(8));
            medium[i] = vcltq_u8(last, vdupq_n_u8(24));
        }
        to8[b] = neon_mask(small);
        to24[b] = neon_mask(medium);
    }
}

static size_t neon_positions(const uint64_t *masks, size_t blocks, uint32_t base, uint32_t *out) {
    uint32_t *next = out;
    for (size_t b = 0; b < blocks; b++, base += 64) {
        uint64_t mask = masks[b];
        if (!mask) continue;
        uint64_t counts = vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(mask))), 0);
        uint32x4_t offset = vdupq_n_u32(base);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, mask >>= 8, counts >>= 8) {
            const uint32_t *bits = wt_bit_positions[mask & 255];
            vst1q_u32(next, vaddq_u32(vld1q_u32(bits), offset));
            vst1q_u32(next + 4, vaddq_u32(vld1q_u32(bits + 4), offset));
            offset = vaddq_u32(offset, vdupq_n_u32(8));
            next += counts & 255;
        }
    }
    return next - out;
}
