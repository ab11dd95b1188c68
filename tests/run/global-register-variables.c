// targets: x86_64 aarch64
#include "support/check.h"
#include <stdlib.h>

// It comes before the declarations, and has more values than registers, but leaves theirs alone.
APART long crowded(long (*next)(void)) {
    long a = next(), b = next(), c = next(), d = next(), e = next(), f = next();
    long g = next(), h = next(), i = next(), j = next(), k = next(), l = next();
    return a + b * c + d * e + f * g + h * i + j * k + l;
}

#ifdef __x86_64__
register long *top __asm__("r14");
register signed char tally __asm__("%ebx");
#define TOP_IS(value) __asm__ volatile("movq %%r14, %0" : "=r"(value))
#define ADVANCE "addq $8, %0"
#else
register long *top __asm__("x27");
register signed char tally __asm__("w19");
#define TOP_IS(value) __asm__ volatile("mov %0, x27" : "=r"(value))
#define ADVANCE "add %0, %0, 8"
#endif

APART void push(long value) { *top++ = value; }

APART long pop(void) {
    tally += 100;
    return *--top;
}

APART __attribute__((pure)) long peek(void) { return top[-1]; }

// A jump out of a nested function restores the other registers.
APART void push_and_leave(long value) {
    __label__ done;
    APART void inner(void) {
        push(value);
        goto done;
    }
    inner();
    push(0);
done:;
}

int main(void) {
    long stack[16], *seen;
    top = stack;
    tally = 0;
    for (long value = 1; value <= 14; value++) push(value);
    TOP_IS(seen);
    CHECK(seen == stack + 14 && sizeof top == 8);

    long last = peek();
    top--;
    CHECK(last == 14 && peek() == 13);
    __asm__(ADVANCE : "+r"(top));
    CHECK(crowded(pop) == 14 + 13 * 12 + 11 * 10 + 9 * 8 + 7 * 6 + 5 * 4 + 3);
    CHECK(top == stack + 2 && tally == (signed char)1200);
    push_and_leave(7);
    CHECK(top == stack + 3 && peek() == 7);
    fflush(stdout);
    // The caller of `main` would miss its own values in these registers.
    _Exit(0);
}
