// The instructions of x86-64-v3 are chosen. They are run only where the processor has them.
// targets: x86_64
// flags: -march=x86-64-v3
// x86_64 has: shlxq
// x86_64 has: sarxl
// x86_64 has: andnq
// x86_64 has: bzhil
#include <stdint.h>

#define OPAQUE __attribute__((noinline))

OPAQUE uint64_t shift_left(uint64_t x, int n) { return x << n; }
OPAQUE int shift_right(const int *x, int n) { return *x >> (n & 31); }
OPAQUE uint64_t clear(uint64_t x, uint64_t mask) { return x & ~mask; }
OPAQUE uint32_t low_bits(uint32_t x, unsigned n) { return x & ((1u << (n & 31)) - 1); }

int main(void) {
    unsigned leaf = 7, features, subleaf = 0, both = 1 << 3 | 1 << 8;
    __asm__("cpuid" : "+a"(leaf), "=b"(features), "+c"(subleaf) : : "edx");
    if ((features & both) != both) return 0;
    return shift_left(3, 63) != 1ull << 63 || shift_right(&(int){-64}, 36) != -4 || clear(-1, 0xff) != ~0xffull ||
           low_bits(-1, 4) != 15 || low_bits(-1, 32) != 0;
}
