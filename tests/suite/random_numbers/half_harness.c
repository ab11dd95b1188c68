// Compiled twice: with CALLERS for `main`, and without for the functions that it calls.
#include <stdarg.h>
#include <stdio.h>

typedef _Float16 half;
typedef _Complex _Float16 complex_half;
#ifdef __x86_64__
typedef half pair __attribute__((vector_size(4)));
#else
// AAPCS64 has no shorter vectors, and gcc and Clang pass them differently.
typedef half pair __attribute__((vector_size(8)));
#endif
typedef half eight __attribute__((vector_size(16)));
typedef struct { half x[3]; } three;
typedef struct { half x[4]; } four;
typedef struct { half x[5]; } five;
typedef struct { half x; float y; half z; } mixed;
typedef struct { half x; char y; } tagged;

half tenth(half, half, half, half, half, half, half, int, half, three, half);
five regroup(three, four, mixed, tagged);
three shorten(five);
complex_half quotient(complex_half, complex_half);
eight lanes(eight, eight, pair);
double variadic(int, ...);

#ifndef CALLERS
half tenth(half a, half b, half c, half d, half e, half f, half g, int n, half h, three t, half i) {
    return a + b - c + d - e + f - g + n % 5 + h - t.x[0] + t.x[2] * i;
}
five regroup(three t, four f, mixed m, tagged g) { return (five){{t.x[2], f.x[3], m.z + m.y, g.x, t.x[0] + g.y}}; }
three shorten(five f) { return (three){{f.x[4], f.x[2], f.x[1]}}; }
complex_half quotient(complex_half x, complex_half y) { return x * x / y; }
eight lanes(eight x, eight y, pair p) { return x * y + (eight){0, 0, p[1] - p[0]}; }
double variadic(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--) {
        sum = 2 * sum + va_arg(list, half);
        sum += va_arg(list, four).x[3];
        sum -= va_arg(list, three).x[1];
    }
    va_end(list);
    return sum;
}
#else
// The sign of a NaN is nobody's promise.
static void show(int line, double value) { printf("%d %a\n", line, value == value ? value : 1e99); }
#define SHOW(value) show(__LINE__, value)

static unsigned long state = 1;
static unsigned next(void) { return (state = state * 6364136223846793005 + 1442695040888963407) >> 33; }

static half any_half(int is_moderate) {
    union { unsigned short bits; half value; } both = {next()};
    if (is_moderate)
        both.bits = (both.bits & 0x8fff) + 0x3400;
    return both.value;
}

static const half constants[] = {0.1f16, 1.0f16 / 3, 2049, 65519.9, 1e-8, 3e-8, __FLT16_MAX__, __FLT16_DENORM_MIN__};

static void conversions(half a, int n) {
    // Just above and just below a tie between two halves.
    double tie = (double)a * 0 + 1 + (2 * (n & 1023) + 1) / 2048.0;
    SHOW((half)(tie + 0x1p-40));
    SHOW((half)(tie - 0x1p-40));
    SHOW((half)(tie + 0x1p-60L));
    SHOW((half)(a * 0x1p-20 * tie));
    SHOW((half)(n * 17L));
    SHOW((half)((__int128)n * 3));
    SHOW((long double)a);
    SHOW(__builtin_isfinite(a) ? (long)a : !a);
    SHOW(__builtin_fpclassify(0, 1, 2, 3, 4, a) + 10 * !!__builtin_signbit(a));
    SHOW(__builtin_copysignf16(2, a) + __builtin_fabsf16(a));
}

static void calls(half a, half b, half c, int n) {
    three t = {{a, b, c}};
    four f = {{c, b, a, a * b}};
    SHOW(tenth(a, b, c, c, a, b, b, n, a, t, c));
    three u = shorten(regroup(t, f, (mixed){a, b, c}, (tagged){b, n & 7}));
    SHOW(u.x[0] + 2 * u.x[1] - u.x[2]);
    complex_half z = quotient(__builtin_complex(a, b), __builtin_complex(c, a));
    SHOW(__real__ z + 2 * __imag__ z);
    SHOW(lanes((eight){0, 0, a}, (eight){1, 1, b}, (pair){c, a})[2]);
    SHOW(variadic(3, a, f, t, b, f, u, c, f, t));
}

int main(void) {
    for (unsigned i = 0; i < sizeof constants / sizeof *constants; i++)
        SHOW(constants[i]);
    for (int round = 0; round < 100; round++) {
        half a = any_half(round % 4), b = any_half(round % 8), c = any_half(1);
        int n = next() % 5000;
        conversions(a, n);
        half d = any_half(1), e = any_half(1);
        calls(d, e, c, n);
#include "expressions.h"
    }
}
#endif
