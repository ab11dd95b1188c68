// Classification and the quiet comparisons raise nothing; constant operations raise and round while the program runs.
// targets: x86_64 aarch64
#include "../support/check.h"
#include <fenv.h>
#include <math.h>

#pragma STDC FENV_ACCESS ON

static volatile int answer;
static volatile double result;

#define RAISED(...) (feclearexcept(FE_ALL_EXCEPT), (void)(__VA_ARGS__), fetestexcept(FE_ALL_EXCEPT))
#define QUIET(expected, ...) CHECK(RAISED(answer = __VA_ARGS__) == 0 && answer == expected)
#define COMPARE(type)                                                                                                  \
    {                                                                                                                  \
        volatile type nan = NAN, one = 1;                                                                              \
        QUIET(0, isless(nan, one) + islessequal(one, nan) + isgreater(nan, one) + isgreaterequal(nan, nan));           \
        QUIET(0, islessgreater(nan, one) + isfinite(nan) + isnormal(nan) + isinf(nan));                                \
        QUIET(FP_NAN, __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, nan));               \
        QUIET(3, isless(one, 2) + isgreaterequal(one, one) + !isgreater(one, one));                                    \
        CHECK(RAISED(answer = nan < one) == FE_INVALID);                                                               \
    }

int main(void) {
    COMPARE(float) COMPARE(double) COMPARE(long double) COMPARE(_Float128)
    CHECK(RAISED(result = sqrt(OPAQUE(NAN))) == 0);

    CHECK(RAISED(1.0 / 0.0) == FE_DIVBYZERO);
    CHECK(RAISED(OPAQUE(1.0L) / 0) == FE_DIVBYZERO);
    CHECK(RAISED(1e-300 * 1e-300) & FE_UNDERFLOW);
    CHECK(RAISED((float)1e300) & FE_OVERFLOW);
    CHECK(RAISED((int)1e300) & FE_INVALID);
    CHECK(RAISED((int)OPAQUE(1e15L)) & FE_INVALID);
    CHECK(RAISED(NAN < 1) == FE_INVALID);

    double zero = OPAQUE(0.0);
    QUIET(0, __builtin_constant_p(1 / zero));

    fesetround(FE_UPWARD);
    static const double nearest = 1.0 / 3;
    CHECK(1.0 / 3 > nearest && (float)16777217 == 16777218);
}
