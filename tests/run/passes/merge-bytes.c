// Bytes that spell a word are loaded and stored as one, unless a store comes between.
// ir has: bswap
// ir lacks: store.i8
#include "../support/check.h"

typedef unsigned char byte;
APART unsigned little(byte *p) { return p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24; }
APART unsigned big(byte *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
APART unsigned big_half(byte *p) { return p[0] << 8 | p[1]; }
APART unsigned swap(unsigned x) { return x >> 24 | (x >> 8 & 0xff00) | (x & 0xff00) << 8 | x << 24; }
APART void put(byte *p, unsigned x) { p[0] = x >> 24, p[1] = x >> 16, p[2] = x >> 8, p[3] = x; }
APART void put_half(byte *p, unsigned x) { p[1] = x, p[0] = x >> 8; }
APART unsigned interrupted(byte *p, unsigned *q) { unsigned low = p[0]; *q = 0; return low | p[1] << 8; }
int main(void) {
    unsigned word;
    byte *p = (byte *)&word;
    put(p, 0x818283f4);
    CHECK(big(p) == 0x818283f4 && little(p) == 0xf4838281 && swap(little(p)) == big(p));
    put_half(p, 0x12f3f5);
    CHECK(big_half(p) == 0xf3f5 && p[2] == 0x83);
    CHECK(interrupted(p, &word) == 0xf3);
    return 0;
}
