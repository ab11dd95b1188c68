// Inline assembly with the usual AArch64 constraints and modifiers.
// targets: aarch64
#include "support/check.h"

static long system_call(long number) {
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0");
    __asm__ volatile("svc 0" : "=r"(x0) : "r"(x8) : "memory");
    return x0;
}

static int sign_of(long value) {
    __asm__ goto("cbz %0, %l[zero]\n\ttbnz %0, 63, %l[negative]" : : "r"(value) : : zero, negative);
    return 1;
zero:
    return 0;
negative:
    return -1;
}

APART static void scribble(void) {
    __asm__ volatile("mov x19, 0\n\tmov x30, 0\n\tmovi v8.2d, 0" : : : "x19", "lr", "d8", "x16", "cc");
}

static long counter = 5;

int main(int argc, char **argv) {
    long sum, wide = 1L << 40;
    __asm__("add %0, %1, %2" : "=r"(sum) : "r"(wide), "rI"(4096));
    CHECK(sum == wide + 4096);
    __asm__("add %0, %1, %2" : "=r"(sum) : "0"(sum), "rI"(4097L));
    CHECK(sum == wide + 8193);

    unsigned word = 0x12345678;
    __asm__("rev %w0, %w0\n\tand %w0, %w0, %1" : "+r"(word) : "K"(0x00ff00ff));
    CHECK(word == 0x00560012);
    __asm__("str %w1, %0" : "=m"(word) : "rZ"(0));
    CHECK(word == 0);

    long old;
    int failed;
    __asm__ volatile("1: ldxr %0, %2\n\tadd %0, %0, %3\n\tstxr %w1, %0, %2\n\tcbnz %w1, 1b"
                     : "=&r"(old), "=&r"(failed), "+Q"(counter)
                     : "r"(2L));
    CHECK(counter == 7);

    double root, kept = argc + 0.5;
    __asm__("fsqrt %d0, %d1" : "=w"(root) : "w"(6.25));
    CHECK(root == 2.5);
    __asm__("mov %0, %1" : "=r"(sum) : "r"(root));
    CHECK(sum == 0x4004000000000000);

    typedef int Lanes __attribute__((vector_size(16)));
    Lanes lanes = {1, 2, 3, 4};
    __asm__("add %0.4s, %0.4s, %0.4s" : "+w"(lanes));
    CHECK(lanes[3] == 8);

    _Bool is_lower;
    __asm__("cmp %1, %2" : "=@cclo"(is_lower) : "r"(3L), "r"(wide));
    CHECK(is_lower);

    CHECK(system_call(172) > 0);
    CHECK(sign_of(argc) == 1 && sign_of(argc - 1) == 0 && sign_of(-argc) == -1);
    scribble();
    CHECK(kept == 1.5 && argv[argc] == 0);
}
