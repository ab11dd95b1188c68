// A function whose assembly defines a label is not copied for its constant arguments.
// targets: x86_64 aarch64
// prints: 57 19 57 19
#include <stdio.h>

__attribute__((noinline)) static int f(int n, int d) {
    int sum = 0;
    __asm__ volatile("only_once:");
    for (int i = 0; i < n; i++) sum += i / d;
    return sum;
}

// Nor is one that gets the label by inlining.
static void mark(void) { __asm__ volatile("marked_once:"); }

__attribute__((noinline)) static int g(int n, int d) {
    int sum = 0;
    mark();
    for (int i = 0; i < n; i++) sum += i / d;
    return sum;
}

volatile int n = 20;

int main(void) { printf("%d %d %d %d\n", f(n, 3), f(n, 7), g(n, 3), g(n, 7)); }
