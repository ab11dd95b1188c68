// targets: x86_64
// flags: -fno-pie -no-pie
// levels: -O0 -O1 -O2 -Os
// x86_64 has: incl 8(%rdi,%rsi,4)
// x86_64 lacks: never_needed
#include "support/check.h"

register unsigned long stack_pointer __asm__("rsp");

long variable = 7;
struct counters { long first; int each[4]; } counters;

// The address is written bare, so that a segment can go before it.
long read_by_address(void) {
    long value;
    __asm__("movq %%ds:%P1, %0" : "=r"(value) : "p"(&variable));
    return value;
}

// A memory operand takes the whole address.
APART void count(struct counters *all, long which) { __asm__ volatile("incl %0" : "+m"(all->each[which])); }

// A statement that pushes says so by naming the stack pointer, and then the locals are out of its way.
APART long beside_a_push(long seed) {
    volatile long local = seed;
    __asm__ volatile("pushq $0; pushq $0; addq $16, %0" : "+r"(stack_pointer));
    return local;
}

APART int stack_is_near(void) {
    register char *top __asm__("rsp");
    char local;
    return (unsigned long)(&local - top + 256) < 512 && stack_pointer == (unsigned long)top;
}

// Assembly that is not volatile only computes, so it goes if nothing needs its result.
int unused_result(int x) {
    int result;
#ifdef __OPTIMIZE__
    __asm__("never_needed %1, %0" : "=r"(result) : "r"(x));
#endif
    __asm__ __inline__("add%L0 $1, %0" : "=r"(result) : "0"(x));
    return result;
}

// It is repeated if the memory that it reads has changed.
APART long reads_twice(long *cell) {
    long before, after;
    __asm__("movq %1, %0" : "=r"(before) : "m"(*cell));
    *cell = 2;
    __asm__("movq %1, %0" : "=r"(after) : "m"(*cell));
    return before * 10 + after;
}

int main(void) {
    long cell = 4;
    count(&counters, OPAQUE(2));
    CHECK(counters.each[2] == 1 && read_by_address() == 7);
    CHECK(beside_a_push(OPAQUE(5)) == 5 && stack_is_near());
    CHECK(unused_result(OPAQUE(1)) == 2 && reads_twice(&cell) == 42);
}
