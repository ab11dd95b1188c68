// The interpreter's long double rounds and raises as the x87 does.
// targets: x86_64 interpret
// flags: -frounding-math
// levels: -O0 -O2
#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <string.h>

static volatile long double one = 1, three = 3, huge = LDBL_MAX, nan = __builtin_nanl(""), result;
static volatile double narrow;
static volatile long whole;

static void show(const char *name) {
    int raised = fetestexcept(FE_ALL_EXCEPT);
    long double value = result;
    unsigned long significand;
    memcpy(&significand, &value, sizeof significand);
    printf("%s %x %lx\n", name, raised, significand);
    feclearexcept(FE_ALL_EXCEPT);
}

int main(void) {
    feclearexcept(FE_ALL_EXCEPT);
    result = one / three, show("nearest");
    fesetround(FE_TOWARDZERO);
    result = one / three, show("truncated");
    result = huge * three, show("overflow");
    narrow = huge, result = narrow, show("narrowed");
    whole = huge, result = 0, show("whole");
    whole = nan < one, show("less");
    whole = nan == one, show("equal");
}
