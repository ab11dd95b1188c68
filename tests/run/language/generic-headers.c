// flags: -lm
#include <stdatomic.h>
#include <tgmath.h>
#include "../support/check.h"
#define IS(value, type) _Generic(value, type: 1, default: 0)

int main(void) {
    CHECK(IS(sqrt(4.0f), float) && IS(sqrt(4), double) && IS(pow(2.0f, 2.0L), long double) && sqrt(4) == 2);
    CHECK(fabs(3 + 4 * I) == 5 && creal(2 + I) == 2 && isinf(-INFINITY) && isnan(NAN) && signbit(-0.0));

    atomic_int counter = 1;
    _Atomic float real = 1.5f;
    atomic_flag flag = ATOMIC_FLAG_INIT;
    int expected = 0;
    CHECK(atomic_fetch_add(&counter, 2) == 1 && !atomic_compare_exchange_strong(&counter, &expected, 9) && expected == 3);
    CHECK(atomic_exchange(&real, 2.5f) == 1.5f && atomic_load(&real) == 2.5f && atomic_is_lock_free(&counter));
    CHECK(!atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag));
}
