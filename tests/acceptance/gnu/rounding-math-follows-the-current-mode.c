// With -frounding-math, inexact arithmetic rounds in the mode of the moment, even if its operands are constants.
// targets: x86_64 aarch64
// flags: -frounding-math
#include <fenv.h>
#include <stdio.h>

static volatile double one = 1, three = 3;

static double variable_third(void) { return one / three; }
static double constant_third(void) { return 1.0 / 3.0; }

static void show(double (*volatile third)(void)) {
    fesetround(FE_UPWARD);
    double up = third();
    fesetround(FE_DOWNWARD);
    double down = third();
    fesetround(FE_TONEAREST);
    printf("%a %a\n", down, up);
}

int main(void) {
    show(variable_third);
    show(constant_third);
}
