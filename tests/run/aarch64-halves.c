// <arm_neon.h> loads, converts and stores vectors of halves.
// targets: aarch64
// levels: -O0 -O2
#include "support/check.h"
#include <arm_neon.h>

int main(void) {
    float16_t halves[8] = {1, 2, 3, 4, 5, 6, 7, 2048};
    float16x8_t all = vld1q_f16(OPAQUE(&halves[0]));
    float32x4_t sums = vaddq_f32(vcvt_f32_f16(vget_low_f16(all)), vcvt_high_f32_f16(all));
    vst1q_f16(halves, vcvt_high_f16_f32(vget_high_f16(all), sums));
    CHECK(halves[0] == 5 && halves[4] == 6 && halves[7] == 2052);
    return 0;
}
