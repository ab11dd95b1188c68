// flags: -Wall -Wextra -pedantic-errors -std=c11
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
static inline int spare(void) { return 0; }
int ends(int x) { if (x) return 1; abort(); }
int asserts(int x) { if (x) return 1; assert(0); }
int loops(int x) { for (;;) if (x--) return 1; }
int chooses(int x) { switch (x) { case 1: return 1; default: return 2; } }
int correlated(int x) { int y; if (x) y = 1; puts(""); return x ? y : 0; }
int counted(void) { int last; for (int i = 0; i < 4; i++) last = i; return last; }
int quiet(unsigned u, unsigned char small, int i, size_t size, uint64_t big, int ignored) {
    (void)ignored;
    if ((i = 1) && u < 10 && small < u && (i & 7) < u) return 0 ? 1 / 0 : 0;
    printf("%zu %" PRIu64 " %hhu %5.*s %%\n", size, big, small, i, "text");
    return __extension__({ 1; });
}
#pragma GCC diagnostic ignored "-Wunused-variable"
void silenced(void) { int idle; }
int zero[0]; // error: arrays of length zero
