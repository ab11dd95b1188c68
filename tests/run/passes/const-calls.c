// A `const` function reads the arguments that reach it through memory.
#include <stdarg.h>
#include "../support/check.h"

#define CONST APART __attribute__((const))

struct five { long at[5]; };
CONST long ends(struct five five) { return five.at[0] + five.at[4]; }
CONST double product(_Complex double z) { return __real__ z * __imag__ z; }
CONST int first(int count, ...) {
    va_list list;
    va_start(list, count);
    int found = va_arg(list, int);
    va_end(list);
    return found;
}

APART long by_reference(long x) { return ends((struct five){{x, 2, 3, 4, 5}}); }
APART double in_parts(double x) { return product(__builtin_complex(x, 3.0)) + 1; }
APART int in_a_buffer(int x) { return first(1, x) + 1; }

int main(void) {
    CHECK(by_reference(OPAQUE(7)) == 12);
    CHECK(in_parts(OPAQUE(7)) == 22);
    CHECK(in_a_buffer(OPAQUE(7)) == 8);
}
