// A load that never runs may lie outside a struct that is passed by value. The caller must not run it.
// levels: -O2 -O3
// prints: 7
#include <stdio.h>

struct four { long a[4]; };

static inline long at(const long *a, long n, long i) { return i < n ? a[i] : 0; }
__attribute__((noinline)) static long f(struct four v, long n) { return v.a[0] + at(v.a, n, 100000000); }

volatile long n = 4;

int main(void) {
    struct four v = {{7, 2, 3, 4}};
    printf("%ld\n", f(v, n));
}
