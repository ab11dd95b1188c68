// On AArch64 a test of one bit reaches 32 KiB. The code that it skips here is shorter, but not with its loops' padding.
// targets: aarch64
// levels: -O2
// prints: 1600 0
#include <stdio.h>

volatile int pending;
int loops;

#define ONE do { count++; } while (pending);
#define TEN(x) x x x x x x x x x x
#define SIXTEEN(x) TEN(x) x x x x x x

__attribute__((noipa)) int maybe_loop(unsigned flags, int count) {
    if (__builtin_expect(flags & 4, 4)) { SIXTEEN(TEN(TEN(ONE))) }
    return count;
}

int main(void) { printf("%d %d\n", maybe_loop(4, 0), maybe_loop(3, 0)); }
