// flags: --target=aarch64-linux-gnu
#include <arm_neon.h>
uint8x16_t too_far(uint8x16_t a) {
    return vshrq_n_u8(a, 9); // error: a constant from 1 to 8
}
