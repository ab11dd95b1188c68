// A value for which no register is left goes through memory, if its constraint allows that.
// targets: x86_64
#include "support/check.h"

#define ALL_BUT_RAX "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"

APART long inputs(long a, long b, short c) {
    long sum;
    __asm__("movswq %3, %0; addq %1, %0; addq %2, %0" : "=&r"(sum) : "rm"(a), "g"(b + 1), "rm"(c) : ALL_BUT_RAX);
    return sum;
}

APART int outputs(int a, int b) {
    char c;
    __asm__("addl %3, %0; movl %3, %1; movb $-3, %2" : "+rm"(a), "=&rm"(b), "=&qm"(c) : "r"(b) : ALL_BUT_RAX);
    return a * 100 + b * 10 + c;
}

// A value is no constant, and no letter allows a register.
APART int constant_or_memory(int value) {
    int result;
    __asm__("movl %1, %0" : "=r"(result) : "im"(value * 2));
    return result;
}

// Each alternative needs one operand in memory.
APART int alternatives(int a, int b) {
    __asm__("addl %1, %0" : "+r,m"(a) : "m,r"(b));
    return a;
}

APART int on_both_ways(int a, int b) {
    __asm__ goto("subl %1, %0; js %l[negative]" : "+rm"(a) : "r"(b) : ALL_BUT_RAX, "cc" : negative);
    return a;
negative:
    return a * 10;
}

// Two inputs with one value can do with one register.
APART long shared(long a) {
    long result;
    __asm__("leaq (%1,%2), %0" : "=a"(result) : "c"(a), "c"(a));
    return result;
}

APART long named_twice(long a) {
    register long value __asm__("r11") = a;
    __asm__("addq %1, %0" : "+r"(value) : "r"(value));
    return value;
}

int main(void) {
    CHECK(inputs(OPAQUE(100), OPAQUE(20), OPAQUE(-3)) == 118);
    CHECK(outputs(OPAQUE(1), OPAQUE(4)) == 537);
    CHECK(constant_or_memory(OPAQUE(21)) == 42);
    CHECK(alternatives(OPAQUE(40), OPAQUE(2)) == 42);
    CHECK(on_both_ways(OPAQUE(5), OPAQUE(3)) == 2 && on_both_ways(OPAQUE(3), OPAQUE(5)) == -20);
    CHECK(shared(OPAQUE(21)) == 42 && named_twice(OPAQUE(21)) == 42);
}
