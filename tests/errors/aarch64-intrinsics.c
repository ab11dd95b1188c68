// flags: --target=aarch64-linux-gnu
#include <arm_neon.h>
uint8x16_t too_short(uint8x8_t a) {
    return vaddq_u8(a, vdupq_n_u8(1)); // error: uint8x8_t
}
bfloat16x8_t half; // error: 'bfloat16x8_t'
