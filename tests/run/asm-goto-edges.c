// The edges of an `asm goto` carry values, outputs and changes to memory, wherever passes move the code around it.
// targets: x86_64 aarch64
#include "support/check.h"

#ifdef __x86_64__
#define JUMP "jmp "
#define IF_ZERO(operand) "test " operand ", " operand "; jz "
#define INCREMENT(operand) "inc " operand ";"
#define COPY(to, from) "mov " from ", " to ";"
#define STORE(pointer, value) "movq " value ", (" pointer ");"
#else
#define JUMP "b "
#define IF_ZERO(operand) "cbz " operand ", "
#define INCREMENT(operand) "add " operand ", " operand ", 1;"
#define COPY(to, from) "mov " to ", " from ";"
#define STORE(pointer, value) "str " value ", [" pointer "];"
#endif

static inline int is_zero(long value) {
    __asm__ goto(IF_ZERO("%0") "%l[yes]" : : "r"(value) : "cc" : yes);
    return 0;
yes:
    return 1;
}

APART static long count_zeros(const long *values, int count) {
    long zeros = 0, sum = 0;
    for (int i = 0; i < count; i++) {
        if (is_zero(values[i]))
            zeros++;
        else
            sum += values[i];
    }
    return zeros * 100 + sum;
}

APART static long with_outputs(long value) {
    long copy;
    __asm__ goto(INCREMENT("%0") COPY("%1", "%0") IF_ZERO("%0") "%l[zero]" : "+r"(value), "=r"(copy) : : "cc" : zero);
    return value + copy;
zero:
    return value + copy - 7;
}

/* Both ways meet at a loop, whose load must not be moved above the statement. */
APART static long both_ways_meet(long *cell, int count) {
    long total = *cell;
    __asm__ goto(STORE("%0", "%1") JUMP "%l[next]" : : "r"(cell), "r"(5L) : "memory" : next);
next:
    do
        total += *cell;
    while (--count);
    return total;
}

APART static int repeats(long count) {
    int rounds = 0;
again:
    rounds++;
    __asm__ goto(IF_ZERO("%0") "%l[done];" JUMP "%l[again]" : : "r"(--count) : "cc" : again, done);
    return -1;
done:
    return rounds;
}

APART static int never_jumps(int value) {
    __asm__ goto("" : "+r"(value) : : : other);
    __asm__ goto("nop" : : : : other);
    return value;
other:
    return -1;
}

int main(void) {
    CHECK(count_zeros((long[]){0, 3, 0, 4}, OPAQUE(4)) == 207);
    CHECK(with_outputs(OPAQUE(4)) == 10 && with_outputs(OPAQUE(-1)) == -7);
    CHECK(both_ways_meet(&(long){1}, OPAQUE(3)) == 16);
    CHECK(repeats(OPAQUE(3)) == 3);
    CHECK(never_jumps(OPAQUE(6)) == 6);
}
