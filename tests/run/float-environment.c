// Each operation gives IEEE 754's result and exceptions in each direction, on the processors and in the interpreter.
// targets: x86_64 aarch64 interpret
// flags: -frounding-math
// levels: -O0 -O2
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef double Pair __attribute__((vector_size(16)));

static const int directions[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
static const double samples[] = {0, 1, -3, 0.1, 2, 1e-310, -1e-200, 1e39, DBL_MAX, -DBL_MAX, INFINITY, NAN};
enum { COUNT = sizeof samples / sizeof *samples };
static volatile double a, b, result;
static volatile float narrow;
static volatile long whole;

static unsigned raised(void) {
    return !!fetestexcept(FE_INVALID) | !!fetestexcept(FE_DIVBYZERO) << 1 | !!fetestexcept(FE_OVERFLOW) << 2 |
           !!fetestexcept(FE_UNDERFLOW) << 3 | !!fetestexcept(FE_INEXACT) << 4;
}

// Hashes the results and exceptions of an operation, for all pairs of samples in all directions.
static unsigned long survey(void (*operation)(void)) {
    unsigned long hash = 0;
    for (int i = 0; i < 4 * COUNT * COUNT; i++) {
        a = samples[i % COUNT];
        b = samples[i / COUNT % COUNT];
        fesetround(directions[i / COUNT / COUNT]);
        feclearexcept(FE_ALL_EXCEPT);
        operation();
        hash = hash * 33 + raised();
        double value = result != result ? 7 : result;
        unsigned long bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ bits) * 1000003 + (hash >> 29);
    }
    fesetround(FE_TONEAREST);
    return hash;
}

static void add(void) { result = a + b; }
static void subtract(void) { result = a - b; }
static void multiply(void) { result = a * b; }
static void divide(void) { result = a / b; }
static void root(void) { result = sqrt(a); }
static void to_float(void) { narrow = a; result = narrow; }
static void float_root(void) { narrow = a; narrow = sqrtf(narrow); result = narrow; }
static void to_long(void) { whole = a; result = 0; }
static void from_long(void) { whole = 0x7fffffffffffff01; result = whole; whole = -whole; result += whole; }
static void nearest(void) { result = rint(a); }
static void less(void) { whole = a < b; result = whole; }
static void equal(void) { whole = a == b; result = whole; }
static void vector(void) { volatile Pair pair = (Pair){a, b} / (Pair){b, 3}; result = pair[0] + pair[1]; }

int main(void) {
#define SURVEY(name) printf(#name " %lx\n", survey(name));
    SURVEY(add) SURVEY(subtract) SURVEY(multiply) SURVEY(divide) SURVEY(root) SURVEY(to_float) SURVEY(float_root)
    SURVEY(to_long) SURVEY(from_long) SURVEY(nearest) SURVEY(less) SURVEY(equal) SURVEY(vector)

    fenv_t saved;
    fexcept_t flags;
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_DIVBYZERO);
    fesetround(FE_UPWARD);
    feholdexcept(&saved);
    printf("held %u\n", raised());
    fesetround(FE_DOWNWARD);
    feraiseexcept(FE_INVALID);
    feupdateenv(&saved);
    printf("updated %u %d\n", raised(), fegetround() == FE_UPWARD);
    fegetexceptflag(&flags, FE_ALL_EXCEPT);
    fesetenv(FE_DFL_ENV);
    fesetexceptflag(&flags, FE_INVALID);
    printf("restored %u %d\n", raised(), fegetround() == FE_TONEAREST);
}
