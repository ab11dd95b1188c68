// Vectors and tuples travel in vector registers, as assembly that follows the AAPCS64 finds them.
// targets: aarch64
// prints: 7 5 3 1
// prints: 2.5 9 1
#include <arm_neon.h>
#include <stdarg.h>
#include <stdio.h>

// Gives the members of its two arguments backwards.
int64x1x4_t reversed(int64x1_t first, int64x1x3_t rest);
__asm__(".text\nreversed: mov v4.8b, v0.8b; mov v0.8b, v3.8b; mov v3.8b, v4.8b\n"
        "mov v4.8b, v1.8b; mov v1.8b, v2.8b; mov v2.8b, v4.8b; ret");

// The last tuple no longer fits the registers.
__attribute__((noipa)) void show(int count, ...) {
    va_list list;
    va_start(list, count);
    float64x1_t one = va_arg(list, float64x1_t);
    uint8x16x4_t early = va_arg(list, uint8x16x4_t);
    uint8x16x4_t late = va_arg(list, uint8x16x4_t);
    printf("%g %d %d\n", vget_lane_f64(one, 0), early.val[3][15], late.val[0][1]);
    va_end(list);
}

int main(void) {
    int64_t numbers[4] = {3, 5, 7};
    vst1_s64_x4(numbers, reversed(vdup_n_s64(1), vld1_s64_x3(numbers)));
    printf("%ld %ld %ld %ld\n", numbers[0], numbers[1], numbers[2], numbers[3]);
    uint8_t bytes[64] = {[4] = 1, [63] = 9};
    show(3, vdup_n_f64(2.5), vld1q_u8_x4(bytes), vld4q_u8(bytes));
}
