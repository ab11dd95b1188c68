// A caller that may use no vector register cannot load the floats of a struct that it passes.
// targets: x86_64
// levels: -O2 -O3
// prints: 3
#include <stdio.h>

struct three { double a, b, c; } g = {1, 2, 3};

__attribute__((noinline)) static int f(struct three v) { return v.a + v.b; }
__attribute__((noinline, target("general-regs-only"))) int h(void) { return f(g); }

int main(void) { printf("%d\n", h()); }
