// A `long double` that an `int` cannot hold raises *invalid*, also without `FENV_ACCESS`.
// targets: x86_64 aarch64 interpret
#include "../support/check.h"
#include <fenv.h>

static volatile long double number;
static volatile int whole;

static int is_invalid(long double value) {
    number = value;
    feclearexcept(FE_ALL_EXCEPT);
    whole = number;
    return fetestexcept(FE_INVALID) != 0;
}

int main(void) {
    CHECK(is_invalid(2147483648.0L) && is_invalid(-2147483649.0L) && is_invalid(1e30L));
    CHECK(!is_invalid(2147483647.75L) && whole == 2147483647);
    CHECK(!is_invalid(-2147483648.0L) && whole == -2147483647 - 1);
    return 0;
}
