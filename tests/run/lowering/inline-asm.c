// targets: x86_64
#include "../support/check.h"

static int is_zero(int x) {
    __asm__ goto("test %0, %0; jz %l[zero]" : : "r"(x) : "cc" : zero);
    return 0;
zero:
    return 1;
}

int main(void) {
    int sum = 1, in_memory = 2;
    __asm__("add %[step], %[total]" : [total] "+r"(sum) : [step] "i"(2 * 3));
    __asm__("addl %1, %0" : "+m"(in_memory) : "r"(sum));
    CHECK(sum == 7 && in_memory == 9);

    signed char narrow;
    struct { unsigned field : 4; } bits = {0};
    __asm__("mov $0x1f0, %k0" : "=r"(narrow));
    __asm__("inc %0" : "=r"(sum) : "0"(bits.field + 20));
    CHECK(narrow == -16 && sum == 21);

    register long fixed __asm__("r10") = 5;
    long copy;
    __asm__("mov %%r10, %0" : "=r"(copy) : "r"(fixed));
    CHECK(copy == 5 && is_zero(OPAQUE(0)) && !is_zero(OPAQUE(3)));

    // More rounds than the x87 stack has registers, so that none may be left on it.
    for (int round = 0; round < 10; round++) {
        long double root = 16, scaled;
        double sum;
        __asm__("fsqrt" : "+t"(root));
        __asm__("fscale" : "=t"(scaled) : "0"(root), "u"(3.0f));
        __asm__("faddp %1, %2" : "=t"(sum) : "0"(scaled), "u"(0.5) : "st(1)");
        __asm__("fistpl %0" : "=m"(in_memory) : "t"(scaled) : "st");
        CHECK(root == 4 && scaled == 32 && sum == 32.5 && in_memory == 32);
    }
}
