// With -mno-red-zone nothing lives below the stack pointer, where an interrupt would overwrite it.
// targets: x86_64
// flags: -mno-red-zone
#include <stdio.h>

__attribute__((noinline)) long sum_across_an_interrupt(long seed) {
    volatile long values[8];
    for (int i = 0; i < 8; i++)
        values[i] = seed + i;
    __asm__ volatile(".rept 16; pushq $-1; .endr; addq $128, %%rsp" : : : "memory", "cc");
    long sum = 0;
    for (int i = 0; i < 8; i++)
        sum += values[i];
    return sum;
}

int main(void) { printf("%ld\n", sum_across_an_interrupt(100)); }
