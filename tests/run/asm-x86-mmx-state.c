// `_mm_empty` gives the x87 stack back after assembly has used the MMX registers.
// targets: x86_64
// prints: 3
#include <mmintrin.h>
#include <stdio.h>

volatile long double half_of_three = 1.5L;

int main(void) {
    __asm__ volatile("pxor %%mm0, %%mm0" ::: "mm0");
    _mm_empty();
    printf("%Lg\n", half_of_three * 2);
}
