// Five paths need the frame, and a sixth is quick. They share one prologue, which the quick path does not run.
// prints: 0 11 22 33 44 56
// x86_64 has: xorl %eax, %eax ret
#include <stdio.h>

__attribute__((noinline)) int work(int n) {
    __asm__ volatile("" : "+r"(n));
    return n * 10;
}

__attribute__((noinline)) int pick(const int *p, int n) {
    if (*p == 0) return 0;
    if (p[1] == n) return work(1) + n;
    if (p[2] == n) return work(2) + n;
    if (p[3] == n) return work(3) + n;
    if (p[4] == n) return work(4) + n;
    if (p[5] == n) return n;
    return work(5) + n;
}

int main(void) {
    int none[6] = {0};
    int some[6] = {1, 1, 2, 3, 4, 5};
    printf("%d %d %d ", pick(none, 1), pick(some, 1), pick(some, 2));
    printf("%d %d %d\n", pick(some, 3), pick(some, 4), pick(some, 6));
}
