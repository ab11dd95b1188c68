// Assembly at file scope keeps what it names alive, and nothing else.
// targets: x86_64 aarch64
// levels: -O1 -O2 -Os
// ir lacks: function plus
#include "support/check.h"

__asm__(".pushsection .data\n.balign 8\npointer: .quad named\n.popsection");
extern int (*pointer)(void) __attribute__((visibility("hidden")));

static int named(void) { return 5; }

// On its own it would be an error.
static inline int plus(int x, int constant) {
    __asm__("/* %c1 */" : "+r"(x) : "i"(constant));
    return x + constant;
}

int main(void) { CHECK(named() + pointer() + plus(OPAQUE(1), 31) == 42); }
