// Copies, fills, variadic functions and counts of bits do without vector registers.
// flags: -mgeneral-regs-only
// targets: x86_64 aarch64
// x86_64 lacks: %xmm
// aarch64 lacks: v0.
// aarch64 lacks: v30
// aarch64 lacks: q0
// aarch64 lacks: d0
#include "support/check.h"
#include <stdarg.h>

struct small { long words[6]; };
struct large { long words[41]; };
struct mixed { double real; long whole; };

APART void copy(struct small *to, const struct small *from) { *to = *from; }
APART long last(int first, struct large value) { return first + value.words[0] + value.words[39] + value.words[40]; }
APART void move(struct mixed *to, const struct mixed *from) { to->real = from->real; }

APART long sum(int count, ...) {
    va_list list;
    long total = 0;
    va_start(list, count);
    while (count--)
        total += va_arg(list, long);
    va_end(list);
    return total;
}

int main(void) {
    struct small one = {{[5] = 7}}, other;
    copy(&other, &one);
    CHECK(other.words[0] == 0 && other.words[5] == 7);

    struct large big = {{[39] = OPAQUE(20), [40] = 300}};
    struct large again = *OPAQUE(&big);
    CHECK(last(OPAQUE(1), again) == 321);

    union { struct mixed mixed; long bits; } from = {.bits = 99}, to;
    move(&to.mixed, &from.mixed);
    CHECK(to.bits == 99);

    CHECK(sum(9, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L) == 45);
    CHECK(__builtin_popcount(OPAQUE(0xf0f1u)) == 9 && __builtin_popcountl(OPAQUE(-2L)) == 63);
}
