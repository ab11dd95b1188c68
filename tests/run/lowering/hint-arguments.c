// An argument that is only a hint is still evaluated, once.
#include "../support/check.h"

static int calls;
static long counted(long value) { return calls++, value; }

static long constant = __builtin_expect_with_probability(7, 1, 0.9);

int main(void) {
    static _Alignas(16) char bytes[32];
    CHECK(__builtin_expect_with_probability(constant, counted(1), 0.5) == 7 && calls == 1);
    CHECK(__builtin_assume_aligned(bytes + 2, 16, counted(2)) == bytes + 2 && calls == 2);
    CHECK(__builtin_assume_aligned(bytes, counted(16), counted(0)) == bytes && calls == 4);
}
