// An int on the stack fills its word, and a constant address prints as its symbol.
// flags: -fno-PIE -no-pie
// targets: x86_64
#include "support/check.h"

long seventh_word(int, int, int, int, int, int, int);
__asm__(".text\nseventh_word: movq 8(%rsp), %rax\n\tret");

long cells[2] = {11, 22};

APART static void soil(void) {
    volatile long words[32];
    for (int i = 0; i < 32; i++)
        words[i] = -1;
}

APART static long truncated(long value) { return seventh_word(0, 0, 0, 0, 0, 0, value) + 1; }
APART static long constant(void) { return seventh_word(0, 0, 0, 0, 0, 0, 5) + 1; }

int main(void) {
    soil();
    CHECK(truncated(OPAQUE(0x700000003)) == 4);
    soil();
    CHECK(constant() == 6);

    long value;
    __asm__("movq %P1, %0" : "=r"(value) : "p"(&cells[1]));
    CHECK(value == 22);
    __asm__("movq %a1, %0" : "=r"(value) : "p"(cells));
    CHECK(value == 11);
    __asm__("movq %c1, %0" : "=r"(value) : "X"(cells + 1));
    CHECK(value == 22);
    __asm__("movq %P1(%%rip), %0" : "=r"(value) : "m"(cells[1]));
    CHECK(value == 22);
}
