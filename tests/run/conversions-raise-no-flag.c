// Conversions between floats and 64-bit unsigned numbers raise only what the exact result calls for.
// flags: -frounding-math -lm
// targets: x86_64 aarch64
#include "support/check.h"
#include <fenv.h>

APART static unsigned long from_double(double value) { return value; }
APART static unsigned long from_float(float value) { return value; }
APART static double to_double(unsigned long value) { return value; }
APART static int is_less(double a, double b) { return a < b; }

static volatile unsigned long whole;
static volatile double real;

int main(void) {
    static volatile double exact[] = {0, 1, 3, 0x1p62, 0x1p63, 0x1.8p63};
    for (int i = 0; i < 6; i++) {
        feclearexcept(FE_ALL_EXCEPT);
        whole = from_double(exact[i]);
        real = to_double(whole);
        CHECK(real == exact[i]);
        whole = from_float(exact[i]);
        CHECK(whole == from_double(exact[i]));
        CHECK(!fetestexcept(FE_ALL_EXCEPT));
    }
    CHECK(from_double(OPAQUE(0x1.8p63)) == 3ul << 62);

    fesetround(FE_DOWNWARD);
    real = to_double(OPAQUE(-1ul));
    CHECK(real == 0x1.fffffffffffffp63);
    real = to_double(OPAQUE(0ul));
    CHECK(!__builtin_signbit(real));

    whole = is_less(OPAQUE(__builtin_nan("")), 1);
    CHECK(fetestexcept(FE_INVALID));
}
