// Complex arithmetic, of floats and of integers.
#include "../support/check.h"

#define CHECK_PART(type)                                                                          \
    do {                                                                                          \
        _Complex type a = OPAQUE(3) + 4i, b = 1 - OPAQUE(2) * 1i, c = a;                          \
        CHECK(a + b == 4 + 2i && a - b == 2 + 6i && a * b == 11 - 2i && a * b / b == a);          \
        CHECK(-a == -3 - 4i && ~a == 3 - 4i && a != b && a != 3 && (type)a == 3 && a - 3 && !(a - a)); \
        __imag__ c = 9, c += 1, c *= 2;                                                           \
        CHECK(__real__ c == 8 && __imag__ c == 18 && swapped_##type(c) == 18 + 8i);               \
    } while (0)

#define SWAPPED(type) \
    static __attribute__((noinline)) _Complex type swapped_##type(_Complex type z) { return __imag__ z + __real__ z * 1i; }
SWAPPED(float) SWAPPED(double) SWAPPED(int)

static __attribute__((noinline)) _Complex long double squared(_Complex long double z) { return z * z; }

int main(void) {
    CHECK_PART(float);
    CHECK_PART(double);
    CHECK_PART(int);
    CHECK(squared(2 + 1i) == 3 + 4i);
    double infinity = OPAQUE(__builtin_inf());
    _Complex double product = __builtin_complex(infinity, infinity) * __builtin_complex(1.0, OPAQUE(0.0));
    CHECK(__real__ product == infinity && __imag__ product == infinity);

    // A real operand has no imaginary part to spoil an infinity or the sign of a zero.
    _Complex double z = __builtin_complex(infinity, 1.0), zero = __builtin_complex(1.0, OPAQUE(-0.0));
    CHECK(__imag__(z * 2) == 2 && __imag__(2 * z) == 2 && __imag__(z /= 2) == 0.5);
    CHECK(__builtin_signbit(__imag__(zero + 1)) && __builtin_signbit(__imag__(1 + zero)));
}
