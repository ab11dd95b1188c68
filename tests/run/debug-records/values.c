// Locals keep a description when their computations are removed, and lose it where none would be true.
// flags: -g
// levels: -O2
// prints: 4 6 4 10 7
#include <stdio.h>

volatile int sink;

// ir has: unused is (n * 3) + 1
// ir has: copy is n
// ir has: constant is 12
__attribute__((noipa)) int salvaged(int n) {
    int unused = n * 3 + 1;
    int copy = n;
    int constant = 3 * 4;
    return copy;
}

// The loaded value cannot be computed again, since the memory may change.
// ir has: loaded is unknown
__attribute__((noipa)) int dead_load(int *p) {
    int loaded = *p;
    *p = 6;
    return 6;
}

// The branch goes, and with it the assignment. The first value must not seem to hold on.
// ir has: chosen is 1
// ir has: chosen is unknown
__attribute__((noipa)) int bypassed(int n) {
    int chosen = 1;
    sink = 0;
    if (n > 3)
        chosen = 2;
    return n;
}

// Rotation makes a new phi, which is bound although no assignment is near it.
// ir has: counter is counter.
// ir has: label again
__attribute__((noipa)) long rotated(long n) {
    long total = 0;
    for (long counter = 0; counter < n; counter++) {
        sink = 1;
        total += counter;
    }
again:
    if (sink == 2)
        goto again;
    return total;
}

// ir has: ignored is 99
// ir has: fixed is 3
__attribute__((noinline)) static int dropped(int kept, int ignored, int fixed) {
    sink = kept;
    return kept + fixed;
}

int main(void) {
    int cell = 0;
    sink = 4;
    int four = sink;
    printf("%d %d %d %ld %d\n", salvaged(4), dead_load(&cell), bypassed(4), rotated(5), dropped(four, 99, 3));
}
