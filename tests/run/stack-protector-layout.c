// An array that overflows meets the canary, and no other local or argument on the way.
// flags: -fstack-protector-strong
// targets: x86_64 aarch64
#include "support/check.h"
#include "support/child.h"
#include <signal.h>

APART static void fill(volatile char *bytes, int count) {
    while (count--)
        bytes[count] = 1;
}

APART static void keep(void *object) { __asm__ volatile("" : : "r"(object) : "memory"); }

static void among_others(void) {
    long before = 0, numbers[40] = {0};
    char name[16];
    struct { long first, second; } after = {0};
    keep(&before), keep(numbers), keep(&after);
    fill(name, OPAQUE(sizeof name + 8));
    if (before || numbers[0] || after.first)
        _exit(1);
}

static void over_aligned(void) {
    long other = 0;
    _Alignas(64) char line[64];
    keep(&other);
    fill(line, OPAQUE(sizeof line + 8));
    if (other)
        _exit(1);
}

static void allocated(void) { fill(__builtin_alloca(OPAQUE(16)), OPAQUE(160)); }

APART static void many(long a, long b, long c, long d, long e, long f, long g, long h, long last) {
    char name[16];
    fill(name, OPAQUE(256));
    if (last != 9)
        _exit(1);
}

static void stack_argument(void) {
    char room[512];
    keep(room);
    OPAQUE(&many)(1, 2, 3, 4, 5, 6, 7, 8, 9);
}

int main(void) {
    CHECK(status_of(among_others) == 128 + SIGABRT);
    CHECK(status_of(over_aligned) == 128 + SIGABRT);
    CHECK(status_of(allocated) == 128 + SIGABRT);
    CHECK(status_of(stack_argument) == 128 + SIGABRT);
}
