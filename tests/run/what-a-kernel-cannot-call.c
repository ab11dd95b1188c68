// A kernel has no C library, and links only if the compiler sees that some calls cannot happen.
// targets: x86_64 aarch64
// levels: -O2 -Os
// ir lacks: isdigit
// ir lacks: after_the_trap
#include "support/check.h"

void impossible(void), after_the_trap(void);

// A variable that is marked `used` exists only if its inline function is needed.
static inline void unneeded(void) { static void (*kept)(void) __attribute__((used)) = impossible; }
static inline void needed(void) { static int marker __attribute__((used, section("markers"))) = 5; }
extern int __start_markers[];

APART int next_state(int state) { return state - 1; }

APART int steps(int state) {
    int count = 0;
    while (state != 0) {
        switch (state) {
        case 0: impossible(); break;
        case -1: count += 100; break;
        case 1: count += 10; break;
        default: count++;
        }
        state = next_state(state);
    }
    return count;
}

// Its assembly does not hide that it never returns.
APART static void stop(void) {
    __asm__ volatile(".long 0");
    __builtin_unreachable();
}

APART int is_digit(int c) {
    if (c > 255) stop(), after_the_trap();
    return __builtin_isdigit(c);
}

int main(void) {
    needed();
    CHECK(__start_markers[0] == 5);
    CHECK(steps(OPAQUE(3)) == 12);
    CHECK(is_digit('0') && is_digit('9') && !is_digit('/') && !is_digit(':') && !is_digit(-1));
}
