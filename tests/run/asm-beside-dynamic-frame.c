// A frame that needs a base register takes one that no asm statement changes.
// skip: wasm32
#include "support/check.h"
#include <stdint.h>

APART static void fill(char *bytes, int size) {
    while (size > 0) bytes[--size] = 21;
}

APART static int both_kinds(int size) {
    _Alignas(64) char aligned[64];
    char varying[size];
    fill(aligned, 64), fill(varying, size);
#ifdef __x86_64__
    long zero;
    __asm__ volatile("xorl %k0, %k0" : "=b"(zero));
    CHECK(zero == 0);
#else
    __asm__ volatile("mov x28, 0" : : : "x28");
#endif
    CHECK(OPAQUE((uintptr_t)aligned) % 64 == 0);
    return aligned[size] + varying[0];
}

int main(void) { CHECK(both_kinds(OPAQUE(5)) == 42); }
