// Operands in MMX registers.
// targets: x86_64
// prints: 1000200030004 7000700070007 f0
// prints: 36 12 5
#include <stdio.h>

typedef short Lanes __attribute__((vector_size(8)));

int main(void) {
    Lanes rising = {1, 2, 3, 4}, falling, sum = {6, 5, 4, 3};
    int signs;
    __asm__("pshufw %2, %1, %0" : "=y"(falling) : "y"(rising), "K"(0x1b));
    __asm__("paddw %q1, %q0" : "+y"(sum) : "ym"(rising));
    __asm__("pmovmskb %1, %0" : "=r"(signs) : "y"(-1LL << 32));

    // Eight inputs take every register, so the output shares one.
    long long total, tied;
    __asm__("paddq %2, %1; paddq %3, %1; paddq %4, %1; paddq %5, %1; paddq %6, %1; paddq %7, %1; paddq %8, %1\n"
            "movq %1, %0"
            : "=y"(total)
            : "y"(1LL), "y"(2LL), "y"(3LL), "y"(4LL), "y"(5LL), "y"(6LL), "y"(7LL), "y"(8LL));
    __asm__("pxor %%mm0, %%mm0; paddq %[more], %0" : "=y"(tied) : "0"(5LL), [more] "y"(7LL) : "mm0");
    int narrow;
    __asm__("movq %1, %0" : "=&y"(narrow) : "y"(5));
    __asm__ volatile("emms");

    printf("%llx %llx %x\n", (long long)falling, (long long)sum, signs);
    printf("%lld %lld %d\n", total, tied, narrow);
}
