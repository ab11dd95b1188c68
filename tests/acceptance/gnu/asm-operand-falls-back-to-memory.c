// Ten "xm" inputs and few free vector registers: the rest must go to memory.
// targets: x86_64
#include <stdio.h>

__attribute__((noinline)) double total(const double *v) {
    double sum = 0;
    __asm__("addsd %1,%0; addsd %2,%0; addsd %3,%0; addsd %4,%0; addsd %5,%0;"
            "addsd %6,%0; addsd %7,%0; addsd %8,%0; addsd %9,%0; addsd %10,%0"
            : "+&x"(sum)
            : "xm"(v[0]), "xm"(v[1]), "xm"(v[2]), "xm"(v[3]), "xm"(v[4]),
              "xm"(v[5]), "xm"(v[6]), "xm"(v[7]), "xm"(v[8]), "xm"(v[9])
            : "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13");
    return sum;
}

int main(void) {
    double values[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    printf("%g\n", total(values));
    return 0;
}
