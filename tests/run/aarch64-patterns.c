// Each AArch64 pattern is selected, and computes what the separate operations would.
// targets: aarch64
// flags: -ffp-contract=off
#include "support/check.h"

// aarch64 has: madd x0,
APART long multiply_add(long a, long b, long c) { return a * b + c; }
// aarch64 has: smull x0, w0, w1
APART long long_product(int a, int b) { return (long)a * b; }
// aarch64 has: sub x0, x0, w1, sxtw #3
APART long extended(long a, int b) { return a - (long)b * 8; }
// aarch64 has: bic w0, w0, w1, lsr #7
APART unsigned cleared(unsigned a, unsigned b) { return a & ~(b >> 7); }
// aarch64 has: eor x0, x0, #0xf0f0f0f0f0f0f0f
APART long flipped(long a) { return a ^ 0x0f0f0f0f0f0f0f0f; }
// aarch64 has: ubfx w0, w0, #9, #5
APART unsigned field(unsigned a) { return a >> 9 & 31; }
// aarch64 has: sbfx w0, w0, #4, #6
APART int signed_field(unsigned a) { return (int)(a << 22) >> 26; }
// aarch64 has: ldrsh w0, [x0, w1, sxtw #1]
APART int element(short *a, int i) { return a[i]; }
// aarch64 has: [x0, #8]
// aarch64 has: ldp x
APART long neighbours(long *a) { return a[1] ^ a[2]; }
// aarch64 has: csneg w0,
APART int chosen(int a, int b, int c) { return c > 4096 ? a : -b; }

volatile int events;
// aarch64 has: x0, #40,
// aarch64 has: z w1,
APART void tested(long a, int b) {
    if (a >> 40 & 1) events += 1;
    if (b) events += 2;
}

// Volatile accesses are never paired.
// aarch64 lacks: stp w
APART void registers(volatile int *device, int a, int b) { device[0] = a, device[1] = b; }

// A fused multiply-add would round differently.
// aarch64 lacks: fmadd
APART double unfused(double a, double b, double c) { return a * b + c; }

int main(void) {
    CHECK(multiply_add(-3, 5, 2) == -13);
    CHECK(long_product(-100000, 300000) == -30000000000);
    CHECK(extended(1, -2) == 17);
    CHECK(cleared(0xff, 0x780) == 0xf0);
    CHECK(flipped(0xff) == 0x0f0f0f0f0f0f0ff0);
    CHECK(field(0xffffc5ff) == 2);
    CHECK(signed_field(0x3ef) == -2);
    CHECK(element((short[]){-7, 8, 9} + 2, -2) == -7);
    CHECK(neighbours((long[]){1, 6, 3}) == 5);
    CHECK(chosen(1, 2, 4096) == -2 && chosen(1, 2, 4097) == 1);
    tested(1L << 40, 0), tested(~(1L << 40), 5);
    CHECK(events == 3);
    int device[2];
    registers(device, 4, 5);
    CHECK(device[0] == 4 && device[1] == 5);
    CHECK(unfused(1 + 0x1p-30, 1 - 0x1p-30, -1) == 0);
}
