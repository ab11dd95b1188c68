// Intrinsics become the instructions that they name, and absorb the moves of their operands.
// targets: aarch64
// prints: 76 150 29 255
// prints: 5 8 11 14
// prints: 9 4 1 6 7 4
// aarch64 has: ld3 {v
// aarch64 has: st2 {v
// aarch64 has: umlal2 v
// aarch64 has: shrn2 v
// aarch64 has: .s[3]
// aarch64 has: movi v
// aarch64 lacks: .d[1]
#include <arm_neon.h>
#include <stdio.h>

// The program's macros do not disturb the intrinsics.
#define a 1 +
#define n }

__attribute__((noipa)) void grey(uint8_t *to, const uint8_t *from, const uint8_t *end) {
    for (; from < end; from += 48, to += 16) {
        uint8x16x3_t rgb = vld3q_u8(from);
        uint16x8_t low = vmull_u8(vget_low_u8(rgb.val[0]), vdup_n_u8(77));
        uint16x8_t high = vmull_u8(vget_high_u8(rgb.val[0]), vdup_n_u8(77));
        low = vmlal_u8(low, vget_low_u8(rgb.val[1]), vdup_n_u8(151));
        high = vmlal_u8(high, vget_high_u8(rgb.val[1]), vdup_n_u8(151));
        low = vmlal_u8(low, vget_low_u8(rgb.val[2]), vdup_n_u8(28));
        high = vmlal_u8(high, vget_high_u8(rgb.val[2]), vdup_n_u8(28));
        vst1q_u8(to, vcombine_u8(vshrn_n_u16(low, 8), vshrn_n_u16(high, 8)));
    }
}

__attribute__((noipa)) float32x4_t scale(float32x4_t sum, float32x4_t x, float32x4_t factors) {
    return vfmaq_laneq_f32(sum, x, factors, 3);
}

// The load of the second member must not see the store.
__attribute__((noipa)) void swap_members(int32_t *pairs) {
    int32x2x2_t old = vld2_s32(pairs);
    pairs[1] = 9;
    int32x2x2_t swapped = {{vld2_s32(pairs).val[1], old.val[0]}};
    vst2_s32(pairs, swapped);
    pairs[5] = vget_lane_s32(old.val[0], 0);
}

int main(void) {
    uint8_t pixels[96] = {255, 0, 0, [25] = 255, [49] = 3, 255, [93] = 255, 255, 255}, greys[32];
    grey(greys, pixels, pixels + 96);
    printf("%d %d %d %d\n", greys[0], greys[8], greys[16], greys[31]);

    float32x4_t x = {1, 2, 3, 4};
    float32x4_t scaled = scale(vdupq_n_f32(2), x, (float32x4_t){0, 0, 0, 3});
    printf("%g %g %g %g\n", scaled[0], scaled[1], scaled[2], scaled[3]);

    int32_t pairs[6] = {4, 5, 6, 1, 7, 8};
    swap_members(pairs);
    printf("%d %d %d %d %d %d\n", pairs[0], pairs[1], pairs[2], pairs[3], pairs[4], pairs[5]);
}
