// prints: 3 8
#include <stdio.h>

__attribute__((noinline)) static int three() { return 3; }
__attribute__((noinline)) static int twice(n, unused) int n, unused; { return 2 * n; }

int main(void) { printf("%d %d\n", three(1, 2.5), twice(4)); }
