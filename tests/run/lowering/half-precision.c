// With -fexcess-precision=16 each operation on `_Float16` rounds. `random-numbers` tries the default against gcc.
// flags: -fexcess-precision=16
// targets: x86_64 aarch64 interpret
// levels: -O0 -O2
#include "../support/check.h"

int main(void) {
    _Float16 large = OPAQUE(2048), one = OPAQUE(1);
    CHECK(large + one + one == 2048 && (float)0.1f16 == 0x1.998p-4f);
    CHECK((_Float16)OPAQUE(2049.0001) == 2050 && (_Float16)OPAQUE(2049.0) == 2048);
#ifdef __ARM_FP16_FORMAT_IEEE
    __fp16 stored = large;
    CHECK(stored + one + one == 2050 && sizeof stored == 2 && sizeof(+stored) == 4);
#endif
    return 0;
}
