// flags: -fsignaling-nans -lm
// targets: x86_64 aarch64
#include <fenv.h>
#include <string.h>

#ifndef __SUPPORT_SNAN__
#error "the C library must be told"
#endif

#define APART __attribute__((noipa))
APART double times_one(double x) { return x * 1.0; }
APART double minus_zero(double x) { return x - 0.0; }
APART double negated(double x) { return x * -1.0; }
APART float widened(float x) { return (double)x; }
APART int equals_itself(void) { return __builtin_nans("") == __builtin_nans(""); }
APART double widened_if(int wanted, float x) { return wanted ? x : 2.0; }

static int is_quiet(double x) {
    unsigned long long bits;
    memcpy(&bits, &x, sizeof bits);
    return bits >> 51 & 1;
}

static int raised(void) {
    int invalid = fetestexcept(FE_INVALID);
    feclearexcept(FE_INVALID);
    return invalid != 0;
}

int main(void) {
    if (!is_quiet(times_one(__builtin_nans(""))) || !raised()) return 1;
    if (!is_quiet(minus_zero(__builtin_nans(""))) || !raised()) return 2;
    if (!is_quiet(negated(__builtin_nans(""))) || !raised()) return 3;
    widened(__builtin_nansf(""));
    if (!raised()) return 4;
    if (equals_itself() || !raised()) return 5;
    return widened_if(0, __builtin_nansf("")) != 2.0 || raised();
}
