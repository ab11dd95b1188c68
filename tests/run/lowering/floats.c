// Arithmetic, conversion and classification in each floating format.
#include "../support/check.h"
#include <float.h>
#include <math.h>

#define CHECK_FORMAT(type, least, most)                                                                            \
    do {                                                                                                           \
        type one = OPAQUE(1), zero = OPAQUE(0), infinity = one / zero, nan = infinity - infinity, x = one;         \
        CHECK(x++ == 1 && (x *= 3) == 6 && (x /= 4) == 1.5 && --x == 0.5 && -x < 0 && x && !zero);                 \
        CHECK(!(nan < x) && !(nan <= x) && !(nan > x) && !(nan >= x) && nan != nan && isunordered(x, nan));        \
        CHECK(isnan(nan) && !isnan(infinity) && isinf(infinity) && __builtin_isinf_sign(-infinity) == -1);         \
        CHECK(isfinite(most * one) && !isfinite(nan) && isnormal(least * one) && !isnormal(least * x));            \
        CHECK(signbit(-zero) && !signbit(zero) && islessgreater(x, one) && !islessgreater(x, nan));                \
        CHECK(fpclassify(nan) == FP_NAN && fpclassify(-infinity) == FP_INFINITE && fpclassify(x) == FP_NORMAL);    \
        CHECK(fpclassify(least * x) == FP_SUBNORMAL && fpclassify(-zero) == FP_ZERO);                              \
        CHECK((type)OPAQUE(3ull << 62) == 0x1.8p63 && (unsigned long long)(one * 0x1.8p63) == 3ull << 62);         \
        CHECK((type)OPAQUE(3u << 30) == 0x1.8p31 && (unsigned)(one * 0x1.8p31) == 3u << 30);                       \
        CHECK((signed char)(x * -5) == -2 && (float)x == 0.5f && (long double)x == 0.5L && (type)OPAQUE(-9) == -9); \
    } while (0)

static __attribute__((noinline)) long double mean(long double a, int between, long double b) { return (a + b) / between; }

int main(void) {
    CHECK_FORMAT(float, FLT_MIN, FLT_MAX);
    CHECK_FORMAT(double, DBL_MIN, DBL_MAX);
    CHECK_FORMAT(long double, LDBL_MIN, LDBL_MAX);
#ifndef __wasm__
    CHECK_FORMAT(_Float128, __FLT128_MIN__, __FLT128_MAX__);
#endif
    CHECK(mean(0x1p63L, 2, 1) - 0x1p62L == 0.5L && (long double)OPAQUE(~0ull) == 0x1p64L - 1);
    CHECK(fabsf(OPAQUE(-2.f)) == 2 && fabsl(OPAQUE(-2.L)) == 2 && copysign(3, OPAQUE(-0.)) == -3);
    CHECK(copysignl(OPAQUE(-3.L), 1) == 3 && copysignf(OPAQUE(3.f), -1) == -3);
}
