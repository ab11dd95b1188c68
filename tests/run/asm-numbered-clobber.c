// A clobber may name a register by GCC's number: 0 is rax and 1 is rdx.
// targets: x86_64
// prints: 42
#include <stdio.h>

__attribute__((noinline)) long sum(long a, long b) {
    long result;
    __asm__("xor %%eax, %%eax; xor %%edx, %%edx; lea (%1,%2), %0" : "=r"(result) : "r"(a), "r"(b) : "0", "1", "cc");
    return result;
}

int main(void) { printf("%ld\n", sum(40, 2)); }
