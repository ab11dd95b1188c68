// Inlining copies by-value arguments, resolves calls through constant pointers, and answers queries.
// levels: -O1 -O2 -Os
// ir lacks: function twice
// ir lacks: function spoil
#include "../support/check.h"

struct big { int at[12]; };
static int spoil(struct big copy, int i) { copy.at[i] = 9; return copy.at[1]; }
static inline int twice(int n) { return 2 * n; }
static inline __attribute__((always_inline)) int apply(int (*f)(int), int n) { return f(n); }
static inline __attribute__((always_inline)) int is_known(int n) { return __builtin_constant_p(n); }
static inline __attribute__((always_inline)) int room(char *p) { return __builtin_object_size(p, 0); }
volatile int one = 1;
int main(void) {
    struct big original = {{1, 2}};
    char buffer[10];
    CHECK(spoil(original, one) == 9 && original.at[1] == 2);
    CHECK(apply(twice, one) == 2);
    CHECK(is_known(3) && !is_known(one) && room(buffer + 3) == 7);
    return 0;
}
